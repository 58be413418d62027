"""How people write numbers, and the lack of one. The patterns suit both `re` and Arrow."""

import re
import unicodedata

SYMBOLS = "[$€£¥₹%]"
MISSING = (
    r"(?i)^\s*(|-+|–|—|\?+|\.+|n\.?/?a\.?|n\.?d\.?|[+-]?nan|<na>|null|none|nil|missing|unknown"
    r"|[+-]?inf(inity)?|\\N|#[a-z/0]+[!?]?)\s*$"
)


def number_pattern(decimal: str) -> str:
    """A number with this decimal mark, perhaps with its thousands marked."""
    group = "," if decimal == "." else r"\."
    whole = rf"(\d+|[1-9]\d?\d?((({group}\d\d)*({group}\d\d\d)+)|([ '’]\d\d\d)+))"
    size = rf"({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?"
    return rf"^([-+−–]?{size}|{size}-|\({size}\))$"


_NUMBER = re.compile(f"{number_pattern('.')}|{number_pattern(',')}")
_SYMBOL = re.compile(rf"\s*{SYMBOLS}\s*")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.match(_SYMBOL.sub("", unicodedata.normalize("NFKC", cell)).strip()))


def is_word(cell: str) -> bool:
    """Neither a number nor a sign that one is missing."""
    return not (is_number(cell) or re.match(MISSING, cell))
