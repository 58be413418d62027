"""What stands for the code of an installed package in a fit's key."""

import csv
import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from hashlib import sha256
from importlib import metadata
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import clusterbench
from clusterbench.experiment.code.for_children.sitecustomize import INSTALLED

OURS = clusterbench.__name__
BASE_PACKAGES = {"numpy": ["numpy"], "scipy": ["scipy"], "sklearn": ["scikit-learn"]}
"""Nearly every estimator's results depend on these, whether or not it imports them."""


class Package(NamedTuple):
    version: str
    content: str
    """A digest of its files, which tells two installs of one version apart."""
    is_compiled: bool = False
    title: str = ""
    """The name that it is installed by."""


def is_own(spec: ModuleSpec) -> bool:
    """Whether a module is the user's, and so may change without being installed again."""
    if spec.name.partition(".")[0] == OURS:
        return False
    places = [str(spec.origin)] if spec.has_location else spec.submodule_search_locations or []
    return not all(map(INSTALLED.search, places))


def find_module(name: str) -> ModuleSpec | None:
    """This imports the packages that it is in, any of which may fail."""
    try:
        return find_spec(name)
    except Exception:
        return None


def installed_among(modules: Iterable[str]) -> set[str]:
    """The installed packages that these modules belong to, without the standard library."""
    names = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    names -= {"__main__", "__mp_main__"}
    specs = {name: find_module(name) for name in names}
    return {
        name
        for name, spec in specs.items()
        if spec and (spec.has_location or spec.submodule_search_locations) and not is_own(spec)
    }


def describe_package(name: str) -> Package:
    """By its import name. Reads what the installer recorded, and runs none of its code."""
    if name == OURS:
        return Package(clusterbench.__version__, source_digest("algorithms", "kernels"), title=OURS)
    owners = BASE_PACKAGES.get(name) or _distributions().get(name, [])
    found = [
        one for owner in sorted(set(owners)) for one in [*metadata.distributions(name=owner)][:1]
    ]
    files = sorted(file for one in found for file in _recorded_files(one)) or _hashed_files(name)
    return Package(
        version=" ".join(one.version for one in found),
        content=sha256(repr(files).encode()).hexdigest()[:16],
        is_compiled=any(path.endswith((".so", ".pyd")) for path, _ in files),
        title=" ".join(one.name for one in found) or name,
    )


def differences_from(packages: Mapping[str, Package]) -> list[str]:
    """How this process's packages differ. Compiled files may, as they do between platforms."""
    differences = []
    for name, needed in sorted(packages.items()):
        found = describe_package(name)
        if found.version != needed.version:
            differences.append(f"{name} {found.version or 'missing'}, not {needed.version}")
        elif found.content != needed.content and not needed.is_compiled:
            differences.append(f"other files in {name} {found.version}")
    return differences


@cache
def source_digest(*subpackages: str) -> str:
    """A digest of parts of clusterbench, which is often run from an edited clone."""
    root = Path(clusterbench.__file__).parent
    paths = sorted(path for name in subpackages for path in (root / name).rglob("*.py"))
    text = "\0".join(path.read_text(encoding="utf-8") for path in paths)
    return sha256(text.encode()).hexdigest()[:16]


@cache
def _distributions() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()


def _recorded_files(distribution: metadata.Distribution) -> list[tuple[str, str]]:
    """Each file and its hash, but for those that differ by installer or by folder."""
    rows = csv.reader((distribution.read_text("RECORD") or "").splitlines())
    return [
        (row[0], row[1])
        for row in rows
        if row[1:] and row[1] and not re.search(r"^\.\.|\.dist-info/|\.pyc$", row[0])
    ]


def _hashed_files(name: str) -> list[tuple[str, str]]:
    """The same for a package without a RECORD, such as one that was copied into place."""
    spec = find_module(name)
    if spec is None:
        return []
    folders = map(Path, spec.submodule_search_locations or [])
    paths = [path for folder in folders for path in folder.rglob("*")] or [Path(spec.origin or "")]
    return sorted(
        (path.name, sha256(path.read_bytes()).hexdigest())
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts
    )
