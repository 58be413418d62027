"""Which of the package's source files may go into a module's kernels."""

import ast
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.util import resolve_name
from pathlib import Path

import clusterbench

_PACKAGE = Path(clusterbench.__file__).parent


def source_digest(module: Path) -> str:
    """A digest of a module and of each module of the package that it imports, directly or not."""
    files = [module]
    digest = sha256()
    for file in files:
        source, imported = _read(file)
        digest.update(source)
        files += [other for other in imported if other not in files]
    return digest.hexdigest()


@cache
def _read(file: Path) -> tuple[bytes, list[Path]]:
    """A file's source, and the package's files that it imports."""
    source = file.read_bytes()
    names = _imported_names(ast.parse(source).body, file)
    return source, sorted({found for name in names for found in _files_run_by(name)})


def _imported_names(statements: list, file: Path) -> Iterator[str]:
    """Full dotted names, of modules or of things in them. Imports may be nested in any block."""
    for statement in statements:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            module = statement.module or ""
            if statement.level:
                package = ".".join(file.parent.relative_to(_PACKAGE.parent).parts)
                module = resolve_name("." * statement.level + module, package)
            yield from (f"{module}.{alias.name}" for alias in statement.names)
        else:
            for block in ("body", "orelse", "handlers", "finalbody", "cases"):
                yield from _imported_names(getattr(statement, block, []), file)


@cache
def _files_run_by(name: str) -> list[Path]:
    """Importing a.b.c runs each of a, a.b and a.b.c that is a module.

    The package's own `__init__` is left out: it names every estimator, and no kernel uses it.
    """
    top, *parts = name.split(".")
    if top != clusterbench.__name__:
        return []
    files, path = [], _PACKAGE
    for part in parts:
        path /= part
        files += [path / "__init__.py", path.with_suffix(".py")]
        if part == "*":  # `__all__` may name any module of a package.
            files += path.parent.glob("*.py") if path.parent.is_dir() else []
    return [file for file in files if file.is_file()]
