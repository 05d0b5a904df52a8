"""PyTorch, CuPy and other array API arrays. The data stays on its device; only sums leave it.

Every product is in float64, which neither TF32 nor autocast touches.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from truepca.arrays import Array, Floats
from truepca.contract import DOUBLE, PRECISIONS
from truepca.errors import DataTypeError, MissingExtraError
from truepca.sources import checks
from truepca.sources.base import Filler, Projection
from truepca.sources.blocks import Block, Strips
from truepca.sources.kernels import SquareSum
from truepca.sources.tiled import Tiled

try:
    import array_api_compat as compat
except ImportError:
    raise MissingExtraError("An array from PyTorch, CuPy or the like", "gpu") from None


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
        self.block_bytes = _block_bytes(self._device)

    def tile(self, rows: slice, columns: slice) -> Block:
        return self._xp.astype(self.values[rows, columns], self._xp.float64, copy=False)

    def put(self, array: Array, dtype: type = np.float64) -> Block:
        return self._xp.asarray(np.array(array, np.float64, order="C"), device=self._device)

    def get(self, block: Block) -> Array:
        return to_host(block)

    def shifter(self, dtype: type) -> Callable[[Block, Block], Block]:
        return lambda tile, origin: tile if origin is None else tile - origin

    def column_squares(self, block: Block) -> Block:
        return self._xp.sum(block * block, axis=0)

    def square_sum(self, width: int, dtype: type) -> SquareSum:
        return _DeviceSquareSum(self.put(np.zeros((width, width))), self.put(np.zeros(width)))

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


def _block_bytes(device: object) -> int:
    return 2**23 if "cpu" in str(device).lower() else 2**28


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
