"""Self-contained pages, from the templates in this folder."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined


def render(template: str, **values: object) -> str:
    """All text in `values` is escaped."""
    environment = Environment(
        loader=PackageLoader(__package__ or "", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["embed"] = _embed
    return environment.get_template(template).render(values)


def _embed(png: Path) -> str:
    return "data:image/png;base64," + b64encode(png.read_bytes()).decode()
