"""Tables with a row for each row of the data, or for each group."""

from collections.abc import Sequence

import numpy as np

from truepca.arrays import Array
from truepca.report.language import Language
from truepca.report.names import shortened
from truepca.report.tables.base import Column, Table, View
from truepca.stats.labelled import Labelled, largest
from truepca.stats.limits import rounding_q
from truepca.stats.outliers import Suspect

_WORTH_BLAMING = 0.4  # of the share of the column that is most to blame


def _labels(view: View, places: Array) -> list[Column]:
    """The rows' names, their numbers unless the names tell them apart, and their groups."""
    rows = view.analysis.data
    names, columns = view.analysis.row_names, []
    if rows.ids:
        columns.append(Column(names.name, names.gather(places).to_list(), "text"))
    if not rows.ids or names.n_unique() < len(names):
        columns.append(view.column("position", rows.numbers[places], "text"))
    if rows.groups is not None:
        columns.append(Column(rows.groups.name, rows.groups.gather(places).to_list(), "text"))
    return columns


def matrix(view: View, key: str, values: Labelled | None) -> Table | None:
    """Any table of rows by components."""
    if values is None:
        return None
    places = np.arange(min(view.rows, len(values)))
    columns = [*_labels(view, places), *view.by_component(values.take(places))]
    return view.table(key, columns, len(values), by_component=True)


def extremes(view: View) -> Table:
    places = largest(view.analysis.outliers.t2, view.rows)
    columns = [*_labels(view, places), *view.by_component(view.analysis.scores.take(places))]
    return view.table("extremes", columns, by_component=True)


def blamed(suspects: Sequence[Suspect], say: Language, most: int = 2) -> str:
    return say("word.comma").join(
        f"{shortened(suspect.column, 40)} {say('word.high' if suspect.too_high else 'word.low')}"
        for suspect in suspects[:most]
        if suspect.share >= _WORTH_BLAMING * suspects[0].share
    )


def unusual(view: View) -> Table:
    found = view.analysis.outliers
    places = largest(found.severity, view.rows)
    blame = {row.position: blamed(row.blame, view.say) for row in found.most_unusual(view.rows)}
    columns = [*_labels(view, places), Column("T²", found.t2[places].tolist())]
    if found.q.max() > rounding_q(view.analysis.fit):
        columns.append(Column("Q", found.q[places].tolist()))
    flags = found.t2_flagged[places] + 2 * found.q_flagged[places]
    if flags.any():
        beyond = [("", "T²", "Q", "T², Q")[flag] for flag in flags]
        columns.append(view.column("beyond", beyond, "text"))
    columns.append(view.column("blame", map(blame.get, places.tolist()), "text"))
    return view.table("unusual", columns, view.analysis.n_rows)


def ranking(view: View) -> Table:
    whole = view.analysis.composite.ranking
    places = largest(whole["score"], view.rows)
    columns = [
        *_labels(view, places),
        view.column("score", whole["score"][places]),
        view.column("rank", whole["rank"][places], "integer"),
    ]
    return view.table("ranking", columns, len(whole))


def centres(view: View) -> Table | None:
    groups, whole = view.analysis.groups, view.analysis.group_centres
    if groups is None or whole is None or not len(whole):
        return None
    places = np.sort(largest(groups.sizes, view.rows))
    shown = whole.take(places)
    columns = [
        Column(groups.column, shown.rows, "text"),
        view.column("size", groups.sizes[places], "integer"),
        *view.by_component(shown),
    ]
    return view.table("centres", columns, len(whole), by_component=True)
