"""What a fitted estimator holds."""

from dataclasses import replace
from typing import Any

import numpy as np

from truepca import engine
from truepca.arrays import Floats
from truepca.choice import fixed_count
from truepca.errors import OptionError
from truepca.missing.estimate import Observed
from truepca.model import Model
from truepca.options import Options
from truepca.plan import is_small
from truepca.sources.base import Source
from truepca.sources.moments import Centre, Moments
from truepca.sources.summary import Summary
from truepca.sources.tiled import Tiled


class State:
    """A model, or a summary of batches that is decomposed when a result is first read."""

    def __init__(self, source: Source, options: Options, keeps_none: bool) -> None:
        self.columns, self.options, self.keeps_none = source.columns, options, keeps_none
        self.dtype = np.float32 if source.precision.name == "float32" else np.float64
        self.batches = 1
        self._model: Model | None = None
        self._history: Summary | Observed | Model | None = None
        """What another batch can be added to: a summary, or a model with every component."""
        self._lent: dict[str, Floats] = {}
        """Writable copies of the model's arrays. Code written for scikit-learn edits them."""

    def fit(self, source: Source) -> None:
        model = self._keep(engine.fit(source, self.options))
        if model.options.center and model.n_components == min(model.n_rows, model.n_columns):
            self._history = model
        elif isinstance(source, Tiled) and is_small(source.n_rows, source.n_columns):
            self._history = engine.fit(source, Options(ddof=0, missing=self.options.missing))

    def add(self, source: Source, earlier: "State | None") -> None:
        fixed_count(self.options, source.n_columns, source.n_columns)
        summary: Any = engine.summarise(source, self.options)
        if earlier is not None:
            before = earlier._summary()
            if type(before) is not type(summary):  # `missing` was set anew, or `fit` came first
                before, summary = _as_observed(before), _as_observed(summary)
            summary = before.merge(summary)
            self.columns, self.batches = earlier.columns or self.columns, earlier.batches + 1
            self.dtype = self.dtype if self.dtype is earlier.dtype else np.float64
        self._history = summary

    @property
    def model(self) -> Model:
        if self._model is None:
            self._keep(engine.fit_summary(self._summary(), self.options, self.columns))
        assert self._model is not None
        for field, lent in self._lent.items():
            if not np.array_equal(lent, getattr(self._model, field).astype(lent.dtype, copy=False)):
                edited: Any = {field: np.array(lent, np.float64)}
                self._model = replace(self._model, **edited)
        return self._model

    def lend(self, field: str) -> Floats:
        if field not in self._lent:
            self._lent[field] = getattr(self.model, field).astype(self.dtype)
        return self._lent[field]

    def assign(self, field: str, value: Any) -> None:
        lent = self.lend(field)
        if np.shape(value) != lent.shape:
            raise OptionError(
                f"The new value must have the shape {lent.shape}. To keep fewer components, "
                "fit again or use `pca.model_.truncate(k)`."
            )
        lent[...] = value

    def _keep(self, model: Model) -> Model:
        self._model = model.truncate(0) if self.keeps_none else model
        return model

    def _summary(self) -> Summary | Observed:
        history = self._history
        if history is None:
            raise OptionError(
                "partial_fit cannot go on from a fit that dropped components. "
                "Give every batch to partial_fit, the first one too."
            )
        if not isinstance(history, Model):
            return history
        divisor = history.total_weight - history.options.ddof
        factor = (
            np.sqrt(history.eigenvalues * divisor)[:, None] * history.components * history.scale
        )
        mean, squares = Centre.at(history.mean), history.variances * divisor
        moments = Moments(history.n_rows, history.total_weight, mean, squares)
        return Summary(moments, history.precision, None, (factor,), len(factor))


def _as_observed(rows: Summary | Observed) -> Observed:
    return rows if isinstance(rows, Observed) else Observed(rows.precision, complete=rows)
