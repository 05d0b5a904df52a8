"""Principal component analysis that is exact by default and checks its own answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from truepca.version import __version__ as __version__

if TYPE_CHECKING:
    from truepca.analysis import Analysis as Analysis
    from truepca.api.analysis import analyze as analyze
    from truepca.api.analysis import find_outliers as find_outliers
    from truepca.api.analysis import with_limits as with_limits
    from truepca.api.fitting import fit as fit
    from truepca.errors import TruePCAError as TruePCAError
    from truepca.estimator import PCA as PCA
    from truepca.model import Model as Model
    from truepca.model import Verification as Verification
    from truepca.model import load as load
    from truepca.options import Progress as Progress
    from truepca.report import plot as plot
    from truepca.report import write_report as write_report
    from truepca.sources.batches import Batch as Batch

# Each name is imported on first use, so that `truepca --help` loads no numerical library.
_HOMES = {
    "Analysis": "analysis",
    "Batch": "sources.batches",
    "Model": "model",
    "PCA": "estimator",
    "Progress": "options",
    "TruePCAError": "errors",
    "Verification": "model",
    "analyze": "api.analysis",
    "find_outliers": "api.analysis",
    "fit": "api.fitting",
    "load": "model",
    "plot": "report.plot",
    "with_limits": "api.analysis",
    "write_report": "report",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'truepca' has no attribute {name!r}")
    home = import_module(f"truepca.{_HOMES[name]}")
    value = globals()[name] = home if name == "plot" else getattr(home, name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
