"""The arguments and options that several commands share, each declared once.

A command takes a whole group through one parameter, whose default gives the group's defaults:

    def analyze(file: File, fitting: FitFlags = FitFlags(scale=True), reading: ReadFlags = ...)
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from truepca.errors import OptionError
from truepca.options import RULES, ComponentChoice, Options

if TYPE_CHECKING:
    from truepca.files import ReadOptions

File = Annotated[
    str,
    Argument(
        metavar="FILE",
        help=(
            "Text, a workbook, Parquet (a file, a folder or a 'pattern*' in quotes), .npy, .npz, "
            ".mtx, a 10x folder, .h5ad, or - for standard input."
        ),
    ),
]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A saved model.")]
Out = Annotated[
    Path | None,
    Option(
        "--out",
        "-o",
        metavar="OUT",
        help="Write .csv, .tsv, .parquet, .xlsx or .npy here, not CSV to standard output.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Confidence = Annotated[
    float, Option(metavar="P", help="The share of ordinary rows within each limit for outliers.")
]
Weights = Annotated[
    str | None, Option(metavar="COLUMN", help="Row weights: a weight of 2 counts the row twice.")
]


def _columns(purpose: str) -> Any:
    return Option(metavar="COLUMN", help=purpose)


@dataclass(frozen=True)
class ReadFlags:
    id: Annotated[
        list[str] | None, _columns("Names the rows. By name or position; repeatable.")
    ] = None
    group: Annotated[list[str] | None, _columns("Groups the rows; is not fitted.")] = None
    drop: Annotated[list[str] | None, _columns("Leave this column out.")] = None
    columns: Annotated[list[str] | None, _columns("Fit only these, as in a,b,c or 2-14.")] = None
    transpose: Annotated[bool, Option("--transpose", help="The samples are in columns.")] = False
    na: Annotated[
        list[str] | None, Option(metavar="VALUE", help="Marks a missing cell, as -200 or n.d. may.")
    ] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="By name or position.")] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="Such as gbk or cp1251.")] = None
    separator: Annotated[
        str | None,
        Option("--separator", "--sep", metavar="CHAR", help="A character, tab or space."),
    ] = None
    decimal: Annotated[str | None, Option(metavar="MARK", help="The decimal mark: . or ,")] = None
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
    ] = None
    skip: Annotated[int, Option(metavar="N", help="Lines to skip.", show_default=False)] = 0

    def options(self, **more: Any) -> "ReadOptions":
        """`more` holds what only some commands offer: `weights` and `supplementary`."""
        from truepca.files import ReadOptions

        return ReadOptions(**{k: v for k, v in (vars(self) | more).items() if v is not None})


@dataclass(frozen=True)
class FitFlags:
    n_components: Annotated[
        str | None,
        Option(
            "--n-components",
            "-k",
            metavar="K",
            help="How many: a count, a share of the variance (0.95), auto, kaiser, mle or all.",
        ),
    ] = "all"
    center: Annotated[bool, Option(help="Subtract each column's mean.")] = True
    scale: Annotated[bool, Option(help="Divide each column by its standard deviation.")] = False
    whiten: Annotated[bool, Option(help="Give the scores unit variance.")] = False
    ddof: Annotated[float, Option(metavar="N", help="Divide the covariance by n - ddof.")] = 1
    missing: Annotated[
        Literal["raise", "impute"], Option(help="Refuse missing cells, or fit the observed ones.")
    ] = "raise"
    weights: Weights = None

    def options(self) -> Options:
        choice = component_choice(self.n_components)
        return Options(choice, self.center, self.scale, self.whiten, self.ddof, self.missing)


def component_choice(given: str | None) -> ComponentChoice:
    text = "all" if given is None else given.strip().lower()
    if text in (*RULES, "all"):
        return None if text == "all" else text
    try:
        if text.isdecimal():
            return Options(int(text)).n_components
        return Options(float(text.removesuffix("%")) / (100 if "%" in text else 1)).n_components
    except ValueError:
        raise OptionError(
            "-k must be a count from 1 up, a share of the variance such as 0.95 or 95%, "
            f"auto, kaiser, mle or all, not {given!r}."
        ) from None


READ_DEFAULTS = ReadFlags()
FIT_DEFAULTS = FitFlags()


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each group of flags, and hand the command the groups."""
    groups: dict[str, Any] = {}
    flat: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command, eval_str=True).parameters.items():
        if not is_dataclass(parameter.default):
            flat.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
            continue
        groups[name] = parameter.default
        for field in fields(parameter.default):
            default = getattr(parameter.default, field.name)
            flat.append(
                inspect.Parameter(
                    field.name, parameter.KEYWORD_ONLY, default=default, annotation=field.type
                )
            )

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = type(group)(
                **{field.name: given.pop(field.name) for field in fields(group)}
            )
        command(**given)

    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run
