"""A command's files are replaced together or not at all, and `--check` only reads them."""

import errno
import os
import signal
import sys
from pathlib import Path

import pytest

import markovgames as mg
from markovgames import files
from markovgames.equilibria.pure.search import Search

CAMPAIGN = ["theorem3", "--games", 3, "-o", "out.txt"]
FAILING_CAMPAIGN = ["theorem3", "--assume", "unichain", "-o", "out.txt"]


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def old_files(*names):
    for name in names:
        Path(name).write_text("old")
    return folder()


def test_check_names_every_stale_file(cli):
    command = ["solve", "taxicab", "-o", "t.tex", "--plot", "p.svg", "--certificate", "c.json"]
    assert (cli(*command).status, cli(*command, "--check").status) == (0, 0)
    before = old_files("t.tex", "p.svg", "c.json")
    ran = cli(*command, "--check")
    assert (ran.status, folder()) == (1, before)
    assert all(f"{name} is stale" in ran.err for name in before)


def test_check_needs_no_main_file(cli):
    command = ["verify", "vrancx-game", "--junit", "checks.xml"]
    assert (cli(*command, "--check").status, folder()) == (1, {})
    assert (cli(*command).status, cli(*command, "--check").status) == (0, 0)


def test_check_neither_makes_nor_advances_a_checkpoint(cli):
    resuming = [*CAMPAIGN, "--checkpoint", "progress.json", "--check"]
    cli(*CAMPAIGN)
    before = folder()
    assert (cli(*resuming).status, folder()) == (0, before)
    cli("theorem3", "--games", 1, "--checkpoint", "progress.json")
    before = folder()
    assert (cli(*resuming).status, folder()) == (0, before)


def test_check_compares_a_counterexample_and_saves_none(cli):
    assert (cli(*FAILING_CAMPAIGN, "--check").status, folder()) == (1, {})
    cli(*FAILING_CAMPAIGN, "--save", "found.json")
    assert len(mg.load("found.json").states) >= 2
    before = old_files("found.json")
    ran = cli(*FAILING_CAMPAIGN, "--save", "found.json", "--check")
    assert ("found.json is stale" in ran.err, "out.txt" in ran.err) == (True, False)
    assert folder() == before
    assert "must end in .toml or .json" in cli(*FAILING_CAMPAIGN, "--save", "found.csv").err


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["tex", "csv", "json", "nfg", "svg", "png", "pdf"])
def test_check_accepts_crlf_in_text_but_not_in_binary_files(cli, suffix):
    path = Path(f"t.{suffix}")
    cli("table", "taxicab", "-o", path)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    expected = 1 if suffix in ("png", "pdf") else 0
    assert cli("table", "taxicab", "-o", path, "--check").status == expected


@pytest.mark.parametrize("block", [1, 2, 3, 4])
def test_a_line_end_may_straddle_blocks(tmp_path, monkeypatch, block):
    monkeypatch.setattr(files, "_BLOCK", block)
    path = tmp_path / "text"
    path.write_bytes(b"a\r\nbc\r\n\r\nd\r")
    assert files.holds(path, [b"a\nb", b"c\r", b"\n\nd\r"])
    assert not files.holds(path, [b"a\nbc\n\nd"])
    assert not files.holds(path, [b"a\nbc\nd\r"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("check", [[], ["--check"]])
def test_an_interrupted_search_replaces_no_file(cli, monkeypatch, number, check):
    whole = Search.__iter__

    def interrupted(self):
        yield next(whole(self))
        signal.raise_signal(number)

    monkeypatch.setattr(Search, "__iter__", interrupted)
    before = old_files("e.json", "c.json")
    command = "equilibria vrancx-game --method replies -o e.json --certificate c.json"
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        ran = cli(*command.split(), *check)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert (ran.status, folder()) == (130, before)
    assert (ran.json["complete"], ran.json["count"]) == (False, 1)


def test_a_late_failure_leaves_every_old_file(cli):
    before = old_files("t.nfg", "p.png", "c.json")
    ran = cli("solve", "taxicab", "--plot", "p.png", "--certificate", "c.json", "-o", "t.nfg")
    assert (ran.status, folder()) == (2, before)
    ran = cli("solve", "taxicab", "--plot", "p.png", "--certificate", "c.json", "--format", "nfg")
    assert (ran.status, folder()) == (2, before)


@pytest.mark.parametrize("error", [KeyboardInterrupt(), ConnectionError("no scheduler")])
def test_an_error_in_the_content_passes_unchanged(tmp_path, monkeypatch, error):
    def content():
        yield b"new"
        raise error

    monkeypatch.chdir(tmp_path)
    before = old_files("out")
    with pytest.raises(type(error)) as raised:
        files.write_file("out", content())
    assert (raised.value, folder()) == (error, before)


def test_an_io_fault_names_the_file_and_leaves_the_old_one(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "fsync", fail)
    before = old_files("game.toml")
    with pytest.raises(OSError, match=r"game\.toml") as raised:
        mg.save(mg.load("taxicab"), "game.toml")
    assert (raised.value.errno, folder()) == (errno.EIO, before)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("size", [1, 2**21])
def test_a_full_disk_is_not_bad_input(size):
    with pytest.raises(OSError, match="/dev/full") as raised:
        files.write_file("/dev/full", [b"x" * size])
    assert raised.value.errno == errno.ENOSPC


@pytest.mark.parametrize("name", ["nowhere/out", "file/out", "x" * 300, "."])
def test_a_bad_path_is_bad_input(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(mg.InputError, match="cannot be written"):
        files.write_file(tmp_path / name, [b"new"])


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_a_replaced_file_keeps_its_mode(tmp_path):
    path = tmp_path / "out"
    path.touch()
    path.chmod(0o660)
    files.write_file(path, [b"new"])
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o660)
