"""PyTorch, CuPy and other array API arrays. The data stays on its device; only sums leave it.

Every product is in float64, which neither TF32 nor autocast touches.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from truepca.arrays import Array, Floats
from truepca.contract import DOUBLE, PRECISIONS
from truepca.errors import DataTypeError, MissingExtraError
from truepca.sources import checks
from truepca.sources.base import Eigh, Filler, Projection
from truepca.sources.blocks import Block, Strips, nearest_to_mean
from truepca.sources.kernels import SquareSum
from truepca.sources.tiled import Tiled

try:
    import array_api_compat as compat
except ImportError:
    raise MissingExtraError("An array from PyTorch, CuPy or the like", "gpu") from None

_CPU_BLOCK_BYTES, _GPU_BLOCK_BYTES = 2**23, 2**28


class Device(Tiled):
    most_threads = 1  # the array library has threads, or a whole device, of its own
    multiplies_in_single = False

    def __init__(self, values: Any) -> None:
        checks.check_shape(tuple(values.shape))
        if "sparse" in str(getattr(values, "layout", "")):
            raise DataTypeError(
                "Convert a sparse tensor to a SciPy sparse matrix, or make it dense."
            )
        self.values = values.detach() if compat.is_torch_array(values) else values
        self._xp, self._device = compat.array_namespace(values), compat.device(values)
        if len(getattr(self._device, "device_set", ())) > 1:
            raise DataTypeError(
                "The array is spread over several devices. Put it on one, or pass it in batches."
            )
        if self._xp.isdtype(values.dtype, "complex floating"):
            raise checks.not_real("the data", values.dtype)
        if "float64" not in self._xp.__array_namespace_info__().dtypes(device=self._device):
            raise DataTypeError(
                f"Device {self._device} has no float64, which an exact fit needs. "
                "Move the data to the CPU or, in JAX, turn on jax_enable_x64."
            )
        self.n_rows, self.n_columns = map(int, values.shape)
        self.precision = PRECISIONS.get(str(values.dtype).rpartition(".")[2], DOUBLE)
        is_gpu = _is_gpu(self._device)
        self.block_bytes = _GPU_BLOCK_BYTES if is_gpu else _CPU_BLOCK_BYTES
        self._has_eigh = is_gpu and hasattr(self._xp, "linalg")

    def tile(self, rows: slice, columns: slice) -> Block:
        tile = self.values[rows, columns]
        # Subtracting the origin widens float32, which saves a pass over the block.
        return tile if tile.dtype == self._xp.float32 else self._in_double(tile)

    def _in_double(self, block: Block) -> Block:
        return self._xp.astype(block, self._xp.float64, copy=False)

    def put(self, array: Array, dtype: type = np.float64) -> Block:
        plain = np.require(array, np.float64, ["C", "W"])
        # An axis of length 1 can keep a negative stride, which PyTorch refuses.
        return self._xp.asarray(plain.ravel().reshape(plain.shape), device=self._device)

    def ones(self, length: int, dtype: type) -> Block:
        return self._xp.ones(length, dtype=self._xp.float64, device=self._device)

    def get(self, block: Block) -> Array:
        return to_host(block)

    def _gather(self, positions: Array) -> Block:
        rows = self._xp.asarray(positions.tolist(), dtype=self._xp.int64, device=self._device)
        return self._in_double(self._xp.take(self.values, rows, axis=0))

    def sample(self, positions: Array) -> Array:
        return self.get(self._gather(positions))

    def origin(self) -> Floats:
        return self.get(nearest_to_mean(self._gather(self.sample_positions(32)), self._xp))

    def shifter(self, dtype: type) -> Callable[[Block, Block], Block]:
        return lambda tile, origin: self._in_double(tile) if origin is None else tile - origin

    def column_squares(self, block: Block) -> Block:
        return self._xp.sum(block * block, axis=0)

    def square_sum(self, width: int, dtype: type) -> SquareSum:
        zeros = partial(self._xp.zeros, dtype=self._xp.float64, device=self._device)
        return _DeviceSquareSum(zeros((width, width)), zeros(width))

    @property
    def gpu_eigh(self) -> Eigh | None:
        return self._eigh if self._has_eigh else None

    def _eigh(self, matrix: Floats, count: int | None) -> tuple[Floats, Floats]:
        values, vectors = self._xp.linalg.eigh(self.put(matrix))
        first = max(0, len(matrix) - (count or len(matrix)))
        return self.get(values[first:])[::-1].copy(), self.get(vectors[:, first:]).T[::-1].copy()

    def project(self, projection: Projection, fill: Filler | None = None) -> Any:
        xp, matrix = self._xp, self.put(projection.matrix)
        dtype = xp.float64 if projection.dtype is np.float64 else xp.float32
        after = 0.0 if projection.after is None else self.put(projection.after)

        def pieces(rows: Iterator[slice]) -> Strips:
            for span, block in self.shifted_rows(rows, projection.before, np.float64):
                mapped = block @ matrix + after
                if not xp.all(xp.isfinite(mapped)):
                    repaired = self.get(mapped).copy()
                    self.repair(repaired, span, projection, fill)
                    mapped = self.put(repaired)
                yield span, xp.astype(mapped, dtype, copy=False)

        def work(rows: Iterator[slice]) -> Block:
            if not compat.is_writeable_array(matrix):  # joining takes twice the memory
                return xp.concat([piece for _, piece in pieces(rows)])
            result = xp.empty((self.n_rows, matrix.shape[1]), dtype=dtype, device=self._device)
            for span, piece in pieces(rows):
                result[span, :] = piece
            return result

        return self.run("projection", work, self.thin_spans(matrix.shape[1], np.float64))[0]


class _DeviceSquareSum(SquareSum):
    def __init__(self, zeros: Block, sums: Block) -> None:
        self._sum, self.sums, self.probed = zeros, sums, np.zeros(0)

    def add(self, block: Block, root: Block = None) -> None:
        self._sum += block.T @ block
        if root is not None:
            self.sums += root @ block

    def matrix(self) -> Floats:
        return self._sum


def _is_gpu(device: object) -> bool:
    return "cpu" not in str(device).lower()


def to_host(array: Any) -> Array:
    if "bfloat16" in str(array.dtype):  # NumPy has no such type
        xp = compat.array_namespace(array)
        array = xp.astype(array, xp.float32)
    if compat.is_torch_array(array):
        return np.asarray(array.numpy(force=True))
    if compat.is_jax_array(array):
        return np.array(array)
    if compat.is_cupy_array(array):
        return np.asarray(array.get())
    return np.array(np.from_dlpack(array))
