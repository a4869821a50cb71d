"""Kernels and their cache, each run in a new process."""

import os
import subprocess
import sys

import pytest

from markovgames.execution.compiling import PYTHON_SECONDS, compiled, interpreted, quickest

KERNEL = """
from markovgames.execution.compiling import compiled
{imports}

@compiled
def {name}():
    return {value}
"""


@pytest.fixture
def run(tmp_path):
    """Write a kernel that uses another file's kernel and constant. Give a way to run it."""
    imports = "from inner import inner\nfrom constants import SHIFT"
    outer = KERNEL.format(imports=imports, name="outer", value="inner() + SHIFT + 100")
    (tmp_path / "outer.py").write_text(outer)
    (tmp_path / "inner.py").write_text(KERNEL.format(imports="", name="inner", value=1))
    (tmp_path / "constants.py").write_text("SHIFT = 10")

    def answer(before="", **variables):
        command = [sys.executable, "-B", "-c", f"{before}\nimport outer; print(outer.outer())"]
        environment = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
        ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        return int(ran.stdout), "Compiling" in ran.stderr

    return answer


@pytest.mark.slow
def test_a_cached_kernel_runs_only_while_its_sources_are_the_same(run, tmp_path):
    assert [run(), run()] == [(111, True), (111, False)]
    for name, old, new, right in (
        ("inner", "return 1", "return 2", 112),
        ("constants", "10", "20", 122),
        ("outer", "100", "200", 222),
    ):
        path = tmp_path / f"{name}.py"
        before = path.stat()
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert run() == (right, True)


@pytest.mark.slow
def test_a_damaged_cache_is_replaced(run, tmp_path):
    run()
    for path in tmp_path.glob("__pycache__/*.nbi"):
        path.write_bytes(b"")
    assert [run(), run()] == [(111, True), (111, False)]


def test_no_folder_for_a_cache(run, tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # permissions would not stop root
    assert run(HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == (111, True)


@pytest.mark.skipif(os.name != "posix", reason="needs rlimits")
def test_no_room_for_a_cache(run):
    assert run("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))") == (111, True)


def test_other_code_can_compile_a_function_made_by_exec(run):
    theirs = """
import numba, markovgames.execution.compiling
made = {}
exec("def double(x): return 2 * x", made)
assert numba.njit(made["double"])(2) == 4
"""
    assert run(theirs)[0] == 111


def test_python_runs_a_kernel_and_those_it_calls_without_numba(run):
    before = """
import sys, outer
from markovgames.execution.compiling import interpreted
assert interpreted(outer.outer, {outer.inner: lambda: 5})() == 115
outer.outer = interpreted(outer.outer)
sys.modules["numba"] = None
"""
    assert run(before) == (111, False)


def test_many_small_jobs_add_up_to_machine_code():
    kernel = compiled(lambda: 1)
    assert quickest(kernel, 2 * PYTHON_SECONDS) is kernel
    assert quickest(kernel, 0.4 * PYTHON_SECONDS, calls=3) is kernel
    forms = [quickest(kernel, 0.4 * PYTHON_SECONDS) for _ in range(4)]
    assert [form is kernel for form in forms] == [False, False, True, True]
    assert forms[0]() == interpreted(kernel)() == 1
