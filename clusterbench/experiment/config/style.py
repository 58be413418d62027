"""The `style` of a config: how its figures are drawn and saved."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from clusterbench.errors import InputError, unknown_name
from clusterbench.experiment.config.document import typed
from clusterbench.experiment.config.fields import Name, OneOrMore, Section

INCHES = {"column": 3.3, "page": 7.0}
"""These fit IEEE's and ACM's two-column pages."""


def _inches(value: Any) -> float:
    width = typed(INCHES.get(value, value) if isinstance(value, str) else value)
    if type(width) not in (int, float) or not 2.5 <= width <= 20:
        raise ValueError(f"should be column, page, or 2.5 to 20 inches, not {value!r}")
    return width


Width = Annotated[
    float, BeforeValidator(_inches, json_schema_input_type=Literal["column", "page"] | float)
]


class Style(Section):
    formats: OneOrMore[Literal["pdf", "svg", "png"]] = Field(default=["pdf", "png"], min_length=1)
    """The files of each figure. The PNG is written in any case, since the report shows it."""
    width: Width | None = None
    """`column`, `page` or inches. Default: a column for one chart, 5.5 inches for several."""
    matplotlib: Name | None = None
    """A matplotlib style file, which is applied on top of ours."""


def read_matplotlib_style(path: Path) -> dict[Any, Any]:
    """matplotlib's own reader only logs a bad line, and draws without it."""
    from matplotlib import RcParams, rcParamsDefault

    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    settings: Any = RcParams()
    for number, line in enumerate(text.splitlines(), 1):
        uncommented = re.sub(r'("[^"]*")|#.*', r"\1", line)
        key, colon, value = (part.strip() for part in uncommented.partition(":"))
        if not key:
            continue
        place = f"{path.name}, line {number}"
        if not colon:
            raise InputError(f"{place}: should be 'key: value'")
        if key not in rcParamsDefault:
            raise InputError(f"{place}: {unknown_name('setting', key, list(rcParamsDefault))}")
        try:
            settings[key] = re.sub(r'^"(.*)"$', r"\1", value)
        except (ValueError, TypeError) as error:
            raise InputError(f"{place}: {error}") from None
    return {key: settings[key] for key in settings if key != "backend"}
