"""How far each row is from a model: Hotelling's T² within its components, Q away from them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from truepca.arrays import Array, Floats
from truepca.model import Model
from truepca.sources import checks
from truepca.sources.blocks import spans
from truepca.sources.tiled import Tiled
from truepca.stats.rows import Standardised, has_gaps, is_sparse, stored_rows
from truepca.stats.variables import score_variances

BLOCK_CELLS = 2**20
_CANCELLED = 1e-5  # a difference of squares below this share of them has lost too many digits


class Distances(NamedTuple):
    scores: Floats
    """Never whitened. Those of a null component are 0."""
    t2: Floats
    q: Floats


def measure(model: Model, data: Any) -> Distances:
    """One pass over data of any kind."""
    parts = model.source_for(data).reduce(lambda part: [measure_part(model, part)], list.__add__)
    return parts[0] if len(parts) == 1 else Distances(*stacked_fields(parts))


@np.errstate(over="ignore", invalid="ignore")
def measure_part(model: Model, part: Tiled) -> Distances:
    vectors = np.ascontiguousarray(model.components.T * ~model.null)
    inverses = 1 / score_variances(model)
    scale, spans_all = model.scale, not has_residual(model)
    scores, q = np.empty((part.n_rows, model.n_components)), np.zeros(part.n_rows)
    t2 = np.empty(part.n_rows)

    def work(pieces: Iterator[slice]) -> None:
        for piece in pieces:
            for span, rows in _blocks(part, piece):
                z = Standardised(model, rows, scale)
                scores[span] = z @ vectors
                t2[span] = scores[span] ** 2 @ inverses
                if not spans_all:
                    q[span] = _residuals(z, scores[span], vectors)

    try:
        part.run("distances", work, part.thin_spans(model.n_components, np.float64))
    except checks.MissingCellError:  # the source can say which cell it is
        raise part.fault(allow_missing=model.options.missing != "raise") from None
    if not np.isfinite(t2.sum() + q.sum()):
        raise checks.too_large()
    return Distances(scores, t2, q)


def stacked_fields(parts: Sequence[tuple[Array, ...]]) -> list[Array]:
    """Join results that were worked out for successive runs of rows."""
    return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]


def has_residual(model: Model) -> bool:
    return int(np.count_nonzero(~model.null)) < model.n_columns


def dense_spans(n_rows: int, n_columns: int) -> list[slice]:
    """Runs of rows that are few enough to hold as an array."""
    return spans(n_rows, max(1, BLOCK_CELLS // n_columns))


def _blocks(part: Tiled, piece: slice) -> Iterator[tuple[slice, Any]]:
    rows = stored_rows(part, piece)
    if not (is_sparse(rows) and has_gaps(rows)):
        yield piece, rows
        return
    for span in dense_spans(*rows.shape):  # filling makes rows dense
        yield slice(piece.start + span.start, piece.start + span.stop), rows[span]


def _residuals(z: Standardised, scores: Floats, vectors: Floats) -> Floats:
    lengths = z.squared_lengths()
    q: Floats = lengths - np.vecdot(scores, scores)
    summed = lengths if z.shift is None else lengths + z.shift @ z.shift
    doubtful = np.flatnonzero(q < _CANCELLED * summed)
    for span in dense_spans(len(doubtful), len(vectors)) if len(doubtful) else ():
        residuals = z.cells(doubtful[span])
        residuals -= residuals @ vectors @ vectors.T
        q[doubtful[span]] = np.vecdot(residuals, residuals)
    return q
