"""Dask arrays and frames, on whichever scheduler is current. Only summaries leave a worker."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any
from uuid import uuid4

import dask
import dask.array as da
import numpy as np
from dask.callbacks import Callback

from truepca.arrays import Array
from truepca.errors import DataError
from truepca.options import Progress
from truepca.sources import checks
from truepca.sources.base import Filler, Label, Projection, Result
from truepca.sources.batches import naming_batch
from truepca.sources.partitioned import Partitioned
from truepca.sources.parts import as_part, host_weights
from truepca.threads import single_threaded_blas

_MERGES_AT_ONCE = 8


class Dask(Partitioned):
    def __init__(self, data: Any, weights: Any, wanted: tuple[Label, ...] | None) -> None:
        self._wanted = wanted
        if isinstance(data, da.Array):
            checks.check_shape(data.shape)
            data = _with_whole_rows(data)
            empty = np.empty((0, data.shape[1]), data.dtype)
        else:
            empty = data._meta  # Dask's documented stand-in: the columns and types, with no rows
        self._data = data
        first = as_part(empty, wanted=wanted)
        self.n_columns, self.precision = first.n_columns, first.precision
        self.columns = first.columns
        self._parts = list(
            np.ravel(data.to_delayed()) if isinstance(data, da.Array) else data.to_delayed()
        )
        self._weights = None if weights is None else self._split(weights)

    def _split(self, weights: Any) -> list[Any]:
        """The weights of each part, lazily."""
        if hasattr(weights, "divisions") and weights.divisions == getattr(
            self._data, "divisions", 0
        ):
            return list(weights.to_delayed())
        lengths = self._lengths()
        if hasattr(weights, "to_dask_array"):
            weights = weights.to_dask_array(lengths=True)
        elif not isinstance(weights, da.Array):
            weights = da.from_array(host_weights(weights, sum(lengths)), chunks=(lengths,))
        if weights.shape != (sum(lengths),):
            raise DataError(
                f"sample_weight needs one weight for each row ({sum(lengths)}), "
                f"but its shape is {weights.shape}."
            )
        return list(weights.rechunk((lengths,)).to_delayed())

    def _lengths(self) -> tuple[int, ...]:
        if isinstance(self._data, da.Array) and not np.isnan(self._data.shape[0]):
            return tuple(self._data.chunks[0])
        return tuple(dask.compute(*(part.shape[0] for part in self._parts)))

    def reduce(
        self, work: Callable[[Any], Result], merge: Callable[[Result, Result], Result]
    ) -> Result:
        level = self._leaves(partial(_work_on, work, self._wanted))
        combine = dask.delayed(partial(_merge_all, merge))
        while len(level) > 1:
            starts = range(0, len(level), _MERGES_AT_ONCE)
            level = [combine(*level[start : start + _MERGES_AT_ONCE]) for start in starts]
        result: Result | None = self._compute(level[0])
        if result is None:
            raise checks.no_rows()
        return result

    def _leaves(self, work: Callable[[Any, Any, int], Any]) -> list[Any]:
        """Each part's result. A map fuses with whatever makes the part, which so stays put."""
        data = self._data
        if self._weights is not None:
            pairs = enumerate(zip(self._parts, self._weights, strict=True))
            return [dask.delayed(work)(*pair, position) for position, pair in pairs]
        if isinstance(data, da.Array):
            chunks, meta = ((1,) * data.numblocks[0], (1,)), np.empty((0, 0), object)
            name = f"summarise-{uuid4().hex}"  # or Dask would hash the vectors inside `work`
            boxes = data.map_blocks(_boxed, work=work, name=name, chunks=chunks, meta=meta)
            return [box[0, 0] for box in boxes.to_delayed().ravel()]
        boxes = data.map_partitions(_boxed, work=work, meta=(None, object), enforce_metadata=False)
        return [box[0, 0] for box in boxes.to_delayed()]

    def _compute(self, root: Any) -> Any:
        progress = self.progress

        def report(key: Any, result: Any, graph: Any, state: Any, worker: Any) -> None:
            if progress:
                done = len(state["finished"])
                left = sum(len(state[name]) for name in ("ready", "waiting", "running"))
                progress(Progress("Dask tasks", done, done + left))

        # Dask supplies the threads. Only its local schedulers report single tasks.
        with single_threaded_blas(), Callback(posttask=report):
            result = root.compute()
        if progress:
            progress(Progress("Dask parts", len(self._parts), len(self._parts)))
        return result

    def project(self, projection: Projection, fill: Filler | None = None) -> Any:
        width, work = projection.matrix.shape[1], partial(_project, projection, fill, self._wanted)
        meta: Any = np.empty((0, width), projection.dtype)
        if isinstance(self._data, da.Array):
            return self._data.map_blocks(work, chunks=(self._data.chunks[0], (width,)), meta=meta)
        lazy = dask.delayed(work)
        blocks = [da.from_delayed(lazy(part), (np.nan, width), meta=meta) for part in self._parts]
        return da.concatenate(blocks)


def _with_whole_rows(array: Any) -> Any:
    if array.numblocks[1] == 1:
        return array
    return array.rechunk({1: -1} if np.isnan(array.shape[0]) else {0: "auto", 1: -1})


def _work_on(
    work: Callable[[Any], Result],
    wanted: tuple[Label, ...] | None,
    data: Any,
    weights: Any,
    position: int,
) -> Result | None:
    with naming_batch(position), np.errstate(all="ignore"):
        part = as_part(data, weights, wanted)
        part.most_threads = 1
        return work(part) if part.n_rows else None


def _boxed(
    data: Any,
    work: Callable[[Any, Any, int], Any],
    block_id: tuple[int, int] = (0, 0),
    partition_info: dict[str, int] | None = None,
) -> Array:
    """The result as a 1×1 array. Dask fills in the last two arguments, for arrays or frames."""
    box = np.empty((1, 1), object)
    box[0, 0] = work(data, None, partition_info["number"] if partition_info else block_id[0])
    return box


def _merge_all(merge: Callable[[Result, Result], Result], *results: Result | None) -> Result | None:
    present = [result for result in results if result is not None]
    return reduce(merge, present) if present else None


def _project(
    projection: Projection, fill: Filler | None, wanted: tuple[Label, ...] | None, data: Any
) -> Any:
    with np.errstate(all="ignore"):
        return as_part(data, wanted=wanted).project(projection, fill)
