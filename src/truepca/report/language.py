"""Every word of the summary, page, plots and workbook, in English or Chinese."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from truepca.errors import OptionError
from truepca.files.notes import ENGLISH, Note
from truepca.stats import retention, undefined

LANGUAGES = ("en", "zh")
# The lower layers state these as codes, and hold the English for them.
CODED = {"notes": ENGLISH, "undefined": undefined.REASONS, "retention": retention.REASONS}


@cache
def catalogue() -> dict[str, dict[str, dict[str, str]]]:
    """Section, key, then language. `en1` is the English for a count of one."""
    return tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Language:
    """Call it with a key such as "plot.scree", and the values that fill the sentence."""

    code: str

    def __post_init__(self) -> None:
        if self.code not in LANGUAGES:
            raise OptionError(f"lang must be one of {', '.join(LANGUAGES)}, not {self.code!r}.")

    def __call__(self, key: str, **values: Any) -> str:
        section, name = key.split(".")
        entry = catalogue()[section][name]
        variant = f"{self.code}1" if values.get("count") == 1 else self.code
        return entry.get(variant, entry[self.code]).format_map(values)

    def note(self, note: Note) -> str:
        return note.render({note.code: self._template("notes", note.code)})

    def why_undefined(self, value: undefined.Undefined) -> str:
        return self._template("undefined", value.code).format_map(value.params)

    def unavailable(self, subject: str, value: undefined.Undefined) -> str:
        what = self(f"subject.{subject}")
        return self("adequacy.undefined", what=what, reason=self.why_undefined(value))

    def why_kept(self, kept: retention.Retention) -> str:
        return self._template("retention", kept.reason).format(fraction=100 * kept.fraction)

    def _template(self, section: str, code: str) -> str:
        return catalogue()[section].get(code, {}).get(self.code) or CODED[section][code]

    def aside(self, text: str, remark: str) -> str:
        return self("word.aside", text=text, remark=remark)

    def series(self, items: Sequence[str], most: int = 6) -> str:
        """Items as a sentence lists them: "a, b and c", or "a, b and 7 more"."""
        comma = self("word.comma")
        if len(items) > most:
            return self("word.more", items=comma.join(items[:most]), count=len(items) - most)
        if len(items) < 2:
            return "".join(items)
        return self("word.and", items=comma.join(items[:-1]), last=items[-1])

    def sentences(self, *parts: str) -> str:
        return self("word.space").join(part for part in parts if part)
