import re
from pathlib import Path
from string import Formatter

import pytest

from truepca import report
from truepca.report.language import CODED, Language, catalogue

OWN = {name: section for name, section in catalogue().items() if name not in CODED}


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


@pytest.mark.parametrize("section", CODED)
def test_every_code_of_the_lower_layers_is_translated(section):
    chinese = {code: fields(entry["zh"]) for code, entry in catalogue()[section].items()}
    assert chinese == {code: fields(english) for code, english in CODED[section].items()}


def test_both_languages_take_the_same_values():
    for section in OWN.values():
        for key, entry in section.items():
            assert fields(entry["zh"]) == fields(entry["en"]) >= fields(entry.get("en1", "")), key


def test_every_key_in_the_source_is_in_the_catalogue():
    source = "".join(path.read_text("utf-8") for path in Path(report.__file__).parent.rglob("*.py"))
    used = re.findall(r'say\(\s*"(\w+)\.(\w+)"', source)
    assert len(used) > 50
    assert [key for key in used if key[1] not in OWN[key[0]]] == []


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_titles_of_tables_can_name_sheets(lang):
    titles = [entry[lang] for entry in OWN["table"].values()]
    assert len({title.lower() for title in titles}) == len(titles)
    assert all(re.fullmatch(r"[^\[\]:*?/\\]{1,31}", title) for title in titles)


def test_counts_and_lists_read_as_english():
    say = Language("en")
    assert [say("word.rows", count=count) for count in (1, 2000)] == ["1 row", "2,000 rows"]
    assert [say.series("abcd"[:n], 3) for n in (1, 3, 4)] == [
        "a",
        "a, b and c",
        "a, b, c and 1 more",
    ]
