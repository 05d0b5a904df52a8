"""What only a real process shows."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import truepca
from truepca.cli.app import COMMANDS

PROGRAM = [sys.executable, "-m", "truepca"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits and terminals")


@pytest.fixture
def large(run):
    np.save("x.npy", np.random.default_rng(0).normal(size=(100_000, 8)))
    assert run("fit", "x.npy", "-o", "m.npz").status == 0
    return [*PROGRAM, "transform", "m.npz", "x.npy"]


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "truepca", "fit", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "scipy", "polars", "pandas", "sklearn", "matplotlib"}


@pytest.mark.parametrize("name", [command.__name__ for command in COMMANDS])
def test_each_command_has_examples_and_the_reading_options(run, name):
    out = run(name, "--help").out
    assert f"  truepca {name} " in out.partition("Examples:")[2]
    assert "--transpose" in out


def test_version(run):
    assert run("--version").out == f"truepca {truepca.__version__}\n"


def test_shell_completion():
    words = {"_TRUEPCA_COMPLETE": "complete_bash", "COMP_WORDS": "truepca tr", "COMP_CWORD": "1"}
    done = subprocess.run(PROGRAM, env=os.environ | words, capture_output=True, text=True)
    assert done.stdout.split() == ["transform"]


@posix
def test_a_closed_pipe_ends_quietly(large):
    with subprocess.Popen(large, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"PC1,")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_leaves_the_earlier_output_whole(large, name):
    Path("s.xlsx").write_text("earlier")
    with subprocess.Popen(
        [*large, "-o", "s.xlsx"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not list(Path().glob(".truepca-*")) and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.1)
        process.send_signal(signal.Signals[name])
        assert b"Traceback" not in process.stderr.read()
        assert process.wait() == 128 + signal.Signals[name]
    assert Path("s.xlsx").read_text() == "earlier"
    assert not list(Path().glob(".truepca-*"))


@posix
@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx", "npy"])
def test_a_full_disk_leaves_the_earlier_output_whole(large, suffix):
    import resource

    Path(f"s.{suffix}").write_text("earlier")
    done = subprocess.run(
        [*large, "-o", f"s.{suffix}"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**18, 2**18)),
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert "File too large" in done.stderr
    assert Path(f"s.{suffix}").read_text() == "earlier"
    assert not list(Path().glob(".truepca-*"))


@posix
def test_a_terminal_gets_a_progress_bar(large):
    reader, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen([*large, "-o", "s.npy"], stderr=terminal, env=environment):
        os.close(terminal)
        shown = b""
        while b"Wrote" not in shown:
            shown += os.read(reader, 4096)
    os.close(reader)
    assert b"reading" in shown


def test_a_file_on_standard_input_is_never_overwritten(run, iris):
    run("fit", "iris.csv", "-o", "m.npz")
    before = Path("iris.csv").read_bytes()
    with Path("iris.csv").open("rb") as table:
        command = [*PROGRAM, "transform", "m.npz", "-", "-o", "iris.csv"]
        done = subprocess.run(command, stdin=table, capture_output=True, text=True)
    assert done.returncode == 2
    assert "is an input" in done.stderr
    assert Path("iris.csv").read_bytes() == before
