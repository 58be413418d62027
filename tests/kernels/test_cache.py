"""The kernel cache, on a small package of kernels that each test runs in new processes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import clusterbench

RUNTIME = Path(clusterbench.__file__).parent / "kernels" / "runtime"
COMPILED, LOADED = "compiled", "loaded"
CONSTANT = "VALUE = {}\n"
CALLEE = """from clusterbench.kernels.constant import VALUE
from clusterbench.kernels.runtime.jit import jit
@jit
def value(): return VALUE
"""
CALLER = """from clusterbench.kernels.distances.callee import value
from clusterbench.kernels.runtime.jit import jit
@jit
def call(): return value()
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="imitates the fault by POSIX limits")


class Package:
    def __init__(self, root):
        self.root, self.kernels = root, root / "clusterbench" / "kernels"
        self.write("../__init__.py", "")
        for name in ("jit.py", "cache.py"):
            self.write(f"runtime/{name}", (RUNTIME / name).read_text("utf-8"))
        self.write("constant.py", CONSTANT.format(1))
        self.write("distances/callee.py", CALLEE)
        self.write("trees/caller.py", CALLER)

    def write(self, name, text):
        (self.kernels / name).parent.mkdir(parents=True, exist_ok=True)
        (self.kernels / name).write_text(text, "utf-8")

    def run(self, script, **variables):
        homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(self.root / "home"))
        environment = os.environ | {"NUMBA_CACHE_DIR": ""} | homes | variables
        command = [sys.executable, "-B", "-c", script]
        return subprocess.check_output(command, cwd=self.root, env=environment, text=True).split()

    def call(self, first="", **variables):
        """The kernel's value, and whether it was compiled or loaded."""
        script = f"""{first}
from clusterbench.kernels.trees.caller import call
print(call(), {LOADED!r} if call.dispatcher.stats.cache_hits else {COMPILED!r})"""
        value, origin = self.run(script, **variables)
        return int(value), origin


@pytest.fixture
def package(tmp_path):
    return Package(tmp_path)


def test_the_cache_follows_every_file_of_the_kernels_and_no_other(package):
    assert package.call() == (1, COMPILED)
    package.write("../unrelated.py", "EDITED = True")
    assert package.call() == (1, LOADED)
    package.write("constant.py", CONSTANT.format(2))
    assert package.call() == (2, COMPILED)


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        pytest.param("*.nbi", lambda data: b"", id="empty index"),
        pytest.param("*.nbc", lambda data: b"", id="empty data"),
        pytest.param("*.nbi", lambda data: data[: len(data) // 2], id="half an index"),
        # This still unpickles, so numba would hand it to LLVM.
        pytest.param("*.nbc", lambda data: data[:100] + bytes(900) + data[1000:], id="lost block"),
    ],
)
def test_damaged_files_are_replaced(package, pattern, damage):
    package.call()
    files = list(package.root.rglob(pattern))
    assert len(files) == 2
    for file in files:
        file.write_bytes(damage(file.read_bytes()))
    assert package.call() == (1, COMPILED)
    assert package.call() == (1, LOADED)


def test_kernels_run_with_nowhere_to_write(package):
    # No folder can be made under a file, even by an administrator.
    (package.kernels / "__pycache__").touch()
    (package.root / "home").touch()
    assert package.call() == (1, COMPILED)


@posix_only
@pytest.mark.parametrize("most_bytes", [0, 2000], ids=["no room", "room for an index only"])
def test_kernels_run_on_a_full_disk_and_leave_a_usable_cache(package, most_bytes):
    quota = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({most_bytes},) * 2)"
    assert package.call(quota) == (1, COMPILED)
    assert package.call() == (1, COMPILED)
    assert package.call() == (1, LOADED)


@posix_only
def test_a_folder_too_deep_for_numbas_file_names_gives_way_to_the_next(package):
    deep, length = package.root, os.pathconf(package.root, "PC_PATH_MAX") - 100
    while len(str(deep)) < length:
        deep /= "d" * 9
    assert package.call(NUMBA_CACHE_DIR=str(deep)) == (1, COMPILED)
    assert package.call(NUMBA_CACHE_DIR=str(deep)) == (1, LOADED)


def test_unlike_processors_share_no_file(package):
    package.call()
    own = {file: file.read_bytes() for file in package.root.rglob("*.nb[ic]")}
    assert package.call(NUMBA_CPU_NAME="generic") == (1, COMPILED)
    others = set(package.root.rglob("*.nb[ic]")) - set(own)
    assert {file.parent for file in others}.isdisjoint(file.parent for file in own)
    assert all(file.read_bytes() == data for file, data in own.items())
    assert package.call() == package.call(NUMBA_CPU_NAME="generic") == (1, LOADED)


def test_the_cache_stays_where_the_user_put_it_when_numbas_setting_changes(package):
    chosen, later = package.root / "chosen", package.root / "later"
    change = (
        f"import numba, clusterbench.kernels.runtime.jit; numba.config.CACHE_DIR = {str(later)!r}"
    )
    assert package.call(change, NUMBA_CACHE_DIR=str(chosen)) == (1, COMPILED)
    assert list(chosen.rglob("*.nbc"))
    assert not later.exists()
    assert package.call(NUMBA_CACHE_DIR=str(chosen)) == (1, LOADED)
