from pathlib import Path

import pytest

from truepca.errors import OptionError
from truepca.files import check_output, default_folder, output_folder


def publish(folder, inputs=(), **files):
    with output_folder(folder, inputs) as scratch:
        for name, content in files.items():
            (scratch / name).write_text(content)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name[0] != "."}


def test_an_input_is_never_an_output_under_any_name(tmp_path):
    source = tmp_path / "data.parquet"
    source.write_text("1")
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    for name in ("data.parquet", "soft", "hard"):
        with pytest.raises(OptionError, match="is an input"):
            check_output(tmp_path / name, [source])
    with pytest.raises(OptionError, match="is an input"):
        check_output(source, [tmp_path])


def test_truepca_replaces_its_own_files_and_leaves_others(tmp_path):
    publish(tmp_path / "out", a="first")
    (tmp_path / "out" / "mine").write_text("kept")
    publish(tmp_path / "out", a="second", b="new")
    assert contents(tmp_path / "out") == {"a": "second", "b": "new", "mine": "kept"}


def test_somebody_elses_file_is_not_overwritten(tmp_path):
    (tmp_path / "b").write_text("mine")
    with pytest.raises(OptionError, match="is not truepca's"):
        publish(tmp_path, a="new", b="new")
    assert contents(tmp_path) == {"b": "mine"}


def test_an_edited_output_is_not_overwritten(tmp_path):
    publish(tmp_path, a="first")
    (tmp_path / "a").write_text("annotated")
    with pytest.raises(OptionError, match="was changed"):
        publish(tmp_path, a="second")


def test_an_earlier_output_that_is_now_the_input_is_not_overwritten(tmp_path):
    publish(tmp_path, a="first")
    with pytest.raises(OptionError, match="is an input"):
        publish(tmp_path, [tmp_path / "a"], a="second")


def test_an_interruption_changes_nothing(tmp_path):
    def interrupted(folder):
        with output_folder(folder, []) as scratch:
            (scratch / "a").write_text("second")
            raise KeyboardInterrupt

    publish(tmp_path, a="first")
    for folder in (tmp_path, tmp_path / "new"):
        with pytest.raises(KeyboardInterrupt):
            interrupted(folder)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".truepca.json", "a"]
    assert contents(tmp_path) == {"a": "first"}


@pytest.mark.parametrize(
    ("source", "stem"),
    [("d/wine.xlsx", "wine"), ("a.b.csv.gz", "a.b"), ("-", "stdin"), ("d/*.parquet", "table")],
)
def test_the_default_folder_is_named_for_the_file(source, stem):
    assert default_folder(source) == Path(f"{stem}_pca")
