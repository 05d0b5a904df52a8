"""Column names: cleaning them, looking them up, and what they suggest."""

import difflib
import re
import unicodedata
from collections.abc import Sequence

from truepca.errors import OptionError
from truepca.files.notes import few, quoted
from truepca.files.options import Selector, listed

# A cell that starts so is a formula to a spreadsheet. An apostrophe before it keeps it text.
FORMULA_START = r"[=+\-@\t\r]"
_GUARDED = re.compile(f"^'(?={FORMULA_START})")

_ID = re.compile(
    r"(.* )?(id|identifier|uid|uuid|zip ?code|post(al)? ?code)|zip"
    r"|id( [^\W\d]+)+|unnamed 0( \d+)?|index level \d+|level 0"
    r"|(row|sample|patient|subject|user|customer|case|record|gene|item|student)id"
    r"|.*(序号|编号|学号|工号|编码|代码|序號|編號|番号)|번호"
)
_ID_IF_DISTINCT = re.compile(
    r"index|idx|no|nr|num|number|#|№|n°|nº|key|code|name|obs|serial|row ?names?|rownum"
    r"|(row|sample|subject|patient|participant|respondent|case|record|observation|serial|s|sl|sr)"
    r"( (code )?(no|nr|num|number|name|code|index|#))?"
)
_DATE = re.compile(r"(.* )?(date|datetime|datum|fecha)|date .*|day|.*日期")
_CLASS = re.compile(
    r"(.* )?(class|label|target|group|cluster|category|type|species|cultivar|batch|year)"
    r"|.*(类别|分类|类型|组别|标签|年份)"
)
SUMMARY = (
    r"(?i)^((grand |sub)?totals?|sum|summe|gesamt|somme|mean|average|avg|moyenne|mittelwert|median"
    r"|sd|std|stdev|min|max|count|合计|总计|小计|总和|平均|平均值|均值|标准差|合計|итого)\s*[:：]?$"
)


def clean(name: str) -> str:
    return _GUARDED.sub("", " ".join(unicodedata.normalize("NFC", name).split()))


def positional(count: int) -> list[str]:
    return [f"V{position}" for position in range(1, count + 1)]


def unique(header: Sequence[str]) -> list[str]:
    """Name the unnamed columns by position, and number the repeats: x, x_2, x_3."""
    taken = set(header)
    counts: dict[str, int] = {}
    names = []
    for position, given in enumerate(header, 1):
        name = base = given or ("row" if position == 1 else f"V{position}")
        if given and given not in counts:
            counts[given] = 1
        else:
            while name in taken:
                counts[base] = counts.get(base, 1) + 1
                name = f"{base}_{counts[base]}"
            taken.add(name)
        names.append(name)
    return names


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.sub(r"[\s_.:\-]+", " ", spaced).strip().lower()


def suggests_id(name: str, *, distinct: bool) -> bool:
    words = _words(name)
    if name == "...1":  # what R's readr calls a first column that has no name
        return distinct
    return bool(_ID.fullmatch(words) or (distinct and _ID_IF_DISTINCT.fullmatch(words)))


def suggests_date(name: str) -> bool:
    return bool(_DATE.fullmatch(_words(name)))


def suggests_class(name: str) -> bool:
    return bool(_CLASS.fullmatch(_words(name)))


def _loose(name: str) -> str:
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", clean(name))).casefold()


class Lookup:
    """Finds columns by name or position."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._exact = {name: index for index, name in enumerate(names)}
        self._loose: dict[str, int | None] = {}

    def find(self, name: str) -> int | None:
        """The column of this name, or the only one that differs in case or spacing alone."""
        if name in self._exact:
            return self._exact[name]
        if not self._loose:
            for index, key in enumerate(map(_loose, self.names)):
                self._loose[key] = None if key in self._loose else index
        return self._loose.get(_loose(name))

    def select(self, selectors: object, option: str) -> list[int]:
        found = [index for item in listed(selectors) for index in self._require(item, option)]
        return list(dict.fromkeys(found))

    def nearest(self, name: str) -> str:
        """A sentence that offers the nearest name."""
        close = difflib.get_close_matches(name, self.names[:50_000], n=1, cutoff=0.5)
        if close:
            return f"Did you mean {quoted(close[0])}?"
        return f"The choices are {few([quoted(other) for other in self.names], 12)}."

    def matches(self, selector: Selector) -> list[int]:
        """The columns that a selector stands for; none if any part of it is unknown."""
        text = str(selector).strip()
        if isinstance(selector, str) and (index := self.find(text)) is not None:
            return [index]
        if text.isdecimal():
            if 1 <= int(text) <= len(self.names):
                return [int(text) - 1]
            return [self._exact[text]] if text in self._exact else []
        if "," in text:
            parts = [self.matches(part) for part in text.split(",")]
            return [index for part in parts for index in part] if all(parts) else []
        if span := re.fullmatch(r"([^:]+):([^:]+)|([^-]+)-([^-]+)", text):
            first, last = (self.matches(end) for end in span.groups() if end)
            return list(range(first[0], last[0] + 1)) if first and last else []
        return []

    def _require(self, selector: Selector, option: str) -> list[int]:
        if found := self.matches(selector):
            return found
        text = next((p for p in str(selector).split(",") if not self.matches(p)), str(selector))
        if re.fullmatch(r"-?\d+([-:]\d+)?", text):
            advice = f"Positions run from 1 to {len(self.names):,}."
        else:
            advice = self.nearest(text)
        raise OptionError(f"{option}: there is no column {quoted(text)}. {advice}")
