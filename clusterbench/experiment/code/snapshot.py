"""Importing a plug-in from disk, and recording all the code that it depends on.

This runs the plug-in's code, so it is called only in a process that is then thrown away.
"""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.machinery import ModuleSpec
from importlib.util import resolve_name
from pathlib import Path

from clusterbench.errors import InputError, unknown_name
from clusterbench.experiment.code.code import Code, Source, describe_error
from clusterbench.experiment.code.importer import keep_compiled_code_in
from clusterbench.experiment.code.interface import callable_in, interface_of
from clusterbench.experiment.code.packages import (
    BASE_PACKAGES,
    describe_package,
    find_module,
    installed_among,
    is_own,
)
from clusterbench.experiment.code.watcher import Watcher


def take_snapshot(where: str, class_name: str, folder: Path, scratch: Path) -> Code:
    """`where` is a module, looked for in the config's `folder` first, or a file's path from it."""
    module, root, beside, place = where, folder, folder, ""
    if where.endswith(".py"):
        beside, place = (folder / where).resolve().parent, Path(where).parent.as_posix()
        root, module = _module_in_file(folder / where)
    # A file in a package may import its neighbours through the package, or by their bare names.
    search_path = list(dict.fromkeys(map(str, [beside, root])))
    if (beside / f"{module.partition('.')[0]}.py").exists():
        search_path.reverse()  # Its namesake in there must not hide the package.

    keep_compiled_code_in(scratch)
    sys.path[:0], sys.dont_write_bytecode = search_path, True
    known, watcher = set(sys.modules), Watcher(scratch)
    try:
        interface = interface_of(callable_in(module, class_name))
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        own_file = str(root.joinpath(*module.split(".")).with_suffix(".py"))
        raise InputError(f"cannot import {module!r}: {describe_error(error, [own_file])}") from None

    loaded = [name for name in {*sys.modules} - known if (s := find_module(name)) and is_own(s)]
    sources, named = _follow_imports([module, *loaded])
    code = Code(module, class_name, folder, interface, {}, {}, sources, search_path, place)
    direct = installed_among(named) | BASE_PACKAGES.keys()
    return replace(
        code,
        reads=watcher.new_files(code),
        packages={name: describe_package(name) for name in direct},
        indirect_packages={
            name: describe_package(name) for name in watcher.new_packages() - direct
        },
    )


def _module_in_file(path: Path) -> tuple[Path, str]:
    """The folder to import a file from, and its dotted name there."""
    if not path.is_file():
        siblings = [sibling.name for sibling in path.parent.glob("*.py")]
        raise InputError(unknown_name(f"file in {path.parent}:", path.name, siblings))
    path = path.resolve()
    folder, parts = path.parent, [path.stem]
    while (folder / "__init__.py").is_file():
        folder, parts = folder.parent, [folder.name, *parts]
    other = find_module(parts[0]) if "." not in path.stem else None
    if "." in path.stem or (other and other.origin and not is_own(other)):
        raise InputError(f"Python cannot import {path.name} under the name {parts[0]!r}; rename it")
    return folder, ".".join(parts)


def _follow_imports(names: list[str]) -> tuple[dict[str, Source], set[str]]:
    """The user's modules that these lead to, and every name that is imported on the way."""
    sources: dict[str, Source] = {}
    seen = set()
    while names:
        if (name := names.pop()) in seen:
            continue
        seen.add(name)
        top = find_module(name.partition(".")[0])
        if not (top and is_own(top)):
            continue
        parent = name.rpartition(".")[0]
        if parent and not getattr(find_module(parent), "submodule_search_locations", None):
            names.append(parent)  # It names something within a module, which need not be run.
        elif spec := find_module(name):
            path = spec.origin or ""
            content = Path(path).read_bytes() if path else b""
            sources[name] = Source(path, content, spec.submodule_search_locations is not None)
            names.append(parent or name)
            if path.endswith(".py"):
                names += _imports(content, spec)
    return sources, seen


def _imports(content: bytes, spec: ModuleSpec) -> Iterator[str]:
    """The names that a module may import, also from inside its functions."""
    try:
        tree = ast.parse(content, Path(spec.origin or "").name)
    except SyntaxError as error:
        raise InputError(f"cannot import {spec.name!r}: {describe_error(error, [])}") from None
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module=module, names=aliases, level=level):
                with suppress(ImportError):
                    base = resolve_name("." * level + (module or ""), spec.parent)
                    yield base
                    yield from (f"{base}.{alias.name}" for alias in aliases)
            case ast.Call(
                func=ast.Name(id="import_module") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(value=str(name)), *_],
            ):
                yield name
