"""What truepca raises. Every message says what is wrong, where, and what to do."""


class TruePCAError(Exception):
    """The base of every error that truepca raises on purpose."""


class DataError(TruePCAError, ValueError):
    """The data holds something that cannot be analysed."""


class DataTypeError(DataError, TypeError):
    """The data is not made of real numbers."""


class OptionError(TruePCAError, ValueError):
    """An option is invalid, by itself or for this data."""


class ModelFileError(TruePCAError, ValueError):
    """A model file is damaged, foreign or from a newer release."""


class LimitError(TruePCAError, ValueError):
    """The job is past a stated limit, or cannot fit in memory."""


class ConvergenceError(TruePCAError, ValueError):
    """No solver that fits in memory could meet the accuracy contract."""


class MissingExtraError(TruePCAError, ImportError):
    """An optional dependency is needed."""

    def __init__(self, purpose: str, extra: str) -> None:
        super().__init__(
            f"{purpose} needs the '{extra}' extra. In a checkout of truepca, run: "
            f'pip install ".[{extra}]"'
        )
