"""Text with placeholders such as `{k}`. Other braces stay as they are; `{{k}}` gives `{k}`."""

import re
from collections.abc import Mapping
from typing import Any

_PLACEHOLDER = re.compile(r"\{(\{\w+\})\}|\{([^\W\d]\w*)\}")


def placeholders(*templates: str) -> set[str]:
    return {name for text in templates for _, name in _PLACEHOLDER.findall(text) if name}


def fill(template: str, values: Mapping[str, Any]) -> str:
    return _PLACEHOLDER.sub(lambda match: match[1] or str(values[match[2]]), template)


def assignments(values: Mapping[str, Any]) -> str:
    """Such as `eps=0.3, min_samples=5`."""
    return ", ".join(f"{name}={value}" for name, value in values.items())
