"""Which columns are not measurements, and why."""

import re

import numpy as np

from clusterbench.tableio.arrow import as_text, has_number_type, matches
from clusterbench.tableio.numbers import Numbers
from clusterbench.tableio.table import UserTable, quoted

# Names are matched as lower-case words with single spaces between them.
_THING = (
    "(customer|cust|user|client|row|record|order|product|patient|store|shop|account|acct|invoice"
    "|employee|emp|member|item|case|sample|subject|student|serial|ticket)"
)
_ID_NAME = re.compile(
    rf"(.* )?(id|ids|uuid|guid)|id .*|{_THING}id"
    r"|(.* )?(zip|zip ?code|post ?code|postal code|(tele)?phone (no|number))|(tele)?phone"
    r"|plz|postleitzahl|telefon(nummer)?"
    r"|unnamed 0( \d+)*|index level \d+|row ?names?|identifier"
)
_ID_NAME_IF_DISTINCT = re.compile(
    rf"(.* )?{_THING}?(no|nr|num|number|code|key|#)|index|idx|row|serial|sku|.*nummer|\w{{4,}}nr"
)
_DATE_NAME = re.compile(
    r"(?!.+ to date$)((.* )?(date|datetime|timestamp)|date .*|.* since"
    r"|day|datum|fecha|dob|birthday|(joined|created|updated|born|ordered)( at| on)?)"
)
_DATE_RANGES = [
    (1900, 2100),  # years
    (18_264, 54_789),  # a spreadsheet's days, from 1950 to 2050
    (1900_01, 2100_12),  # years and months
    (1900e10, 2100e10),  # years down to seconds
    *[(1e8 * unit, 4e9 * unit) for unit in (1, 1e3, 1e6, 1e9)],  # Unix time, s to ns
]
# What pandas and R call an index when they save it, and when they read it back as a column.
_NO_HEADING = re.compile(r"|Unnamed: \d+(\.\d+)*|\.\.\.\d+")
_INDEX_HEADING = re.compile(rf"{_NO_HEADING.pattern}|index|level_\d|X(\.\d+)?")
_CLUSTER_HEADING = re.compile(r"(?i)cluster(_\d+|[ _]?labels?)?")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}\b|\d\d?:\d\d|\d\d?[ -][A-Z][a-z]{2}[ -]\d{2,4}")


def why_left_out(
    table: UserTable, column: int, numbers: Numbers, records: np.ndarray
) -> str | None:
    """The reason not to cluster on a column, judged by the rows marked in `records`."""
    values = numbers.values[records & ~np.isnan(numbers.values)]
    words = numbers.words[records[numbers.words]]
    declared = table.declared.get(column)
    if holds_words(numbers, records) and declared in (None, "text"):
        example = table.cell(int(words[0]), column).strip()
        kind = "dates or times" if _DATE.match(example) else "text"
        return f"it holds {kind}, such as {quoted(example)}"
    if column in table.categories:
        return f"it is declared as {declared}"
    if not len(values):
        return "it holds no values"
    is_whole = _are_whole(values)
    if _is_saved_index(table, column, is_whole):
        return "it is an index, as pandas and R save one"
    if is_whole and (reason := _why_an_id(table, column, values)):
        return reason
    if declared == "numbers":  # so it holds neither dates nor codes, whatever they look like
        return None
    if _DATE_NAME.fullmatch(_words(table.names[column])) and _may_be_dates(values):
        return "its name and its numbers look like dates"
    if not is_whole:
        return None
    if _are_dates(values):
        return f"it holds dates, such as {values[0]:.0f}"
    if (code := first_code(table, column)) is not None:
        return f"it holds codes, such as {quoted(code)}"
    return None


def first_code(table: UserTable, column: int) -> str | None:
    """A cell with leading zeros, like 007."""
    if has_number_type(table.columns[column]):
        return None
    padded = matches(as_text(table.columns[column][:10_000]), r"^\s*0\d\d+\s*$")
    return table.cell(int(padded.argmax()), column) if padded.any() else None


def holds_words(numbers: Numbers, records: np.ndarray) -> bool:
    return bool(records[numbers.words].sum() > (records & ~np.isnan(numbers.values)).sum())


def may_be_category(
    table: UserTable, column: int, numbers: Numbers, records: np.ndarray, is_named: bool = True
) -> bool:
    """Words or declared categories, but no dates and, unless the user named it, no ids."""
    declared = table.declared.get(column)
    if declared == "categories":
        return True
    if declared not in (None, "text") or not holds_words(numbers, records):
        return False
    example = table.cell(int(numbers.words[records[numbers.words]][0]), column).strip()
    is_id = _ID_NAME.fullmatch(_words(table.names[column])) or _is_saved_index(table, column, False)
    return not _DATE.match(example) and (is_named or not is_id)


def _is_saved_index(table: UserTable, column: int, is_whole: bool) -> bool:
    """Each time that a table is saved with its index, it gains one more column at the left."""
    header = table.header or []
    if not any(header[column + 1 :]):
        return False
    if not all(_INDEX_HEADING.fullmatch(heading.strip()) for heading in header[: column + 1]):
        return False
    if header[column] == "X" and (column == 0 or _is_coordinate(table, column)):
        return False
    return is_whole or bool(_NO_HEADING.fullmatch(header[column].strip()))


def _why_an_id(table: UserTable, column: int, values: np.ndarray) -> str | None:
    """For a column of whole numbers."""
    name = _words(table.names[column])
    if _CLUSTER_HEADING.fullmatch(table.names[column]):
        return "it holds the clusters of an earlier run"
    if _ID_NAME.fullmatch(name):
        return "its name says that it is an id"
    name_hints = _ID_NAME_IF_DISTINCT.fullmatch(name)
    if name_hints and _are_distinct(values):
        return "it looks like an id: its whole numbers all differ"
    lacks_name = table.header is not None and not table.header[column].strip()
    if (name_hints or lacks_name) and len(values) >= 20 and np.mean(np.diff(values) == 1) >= 0.8:
        return "it numbers the rows, starting again at times"
    if len(table.columns) == 1 or _is_coordinate(table, column):
        return None
    if _numbers_the_rows(values, is_first=column == 0):
        return "it numbers the rows"
    if _are_nearly_consecutive(values):
        return "it looks like an id: its whole numbers all differ, and are nearly consecutive"
    return None


def _is_coordinate(table: UserTable, column: int) -> bool:
    """X without a Y is R's name for an index."""
    name = table.names[column]
    return name in ("x", "y", "z") or (name in ("X", "Y", "Z") and {"X", "Y"} <= {*table.names})


def may_be_id(values: np.ndarray) -> bool:
    """Whole numbers that rise from row to row: an id, or a measurement that was sorted by."""
    return len(values) >= 10 and bool((values[1:] > values[:-1]).all()) and _are_whole(values)


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.casefold()))


def _are_whole(values: np.ndarray) -> bool:
    return bool((values == np.floor(values)).all())


def _are_distinct(values: np.ndarray) -> bool:
    return bool(np.diff(np.sort(values)).all())


def _numbers_the_rows(values: np.ndarray, is_first: bool) -> bool:
    """Runs too long to be chance: 1, 2, 3... or, from 20 rows, any run in any order."""
    if values.max() != values.min() + len(values) - 1:
        return False
    if is_first and values[0] in (0, 1) and (np.diff(values) == 1).all():
        return len(values) >= 5
    return len(values) >= 20 and _are_distinct(values)


def _are_nearly_consecutive(values: np.ndarray) -> bool:
    """So many measurements, so close together, would almost surely have one value twice."""
    if len(values) < 30:
        return False
    steps = np.diff(np.sort(values))
    return bool(steps.min() == 1 and np.mean(steps <= 3) >= 0.8)


def _may_be_dates(values: np.ndarray) -> bool:
    """Whether nearly all are dates in one of the ways of writing a date as a number."""
    sample = values[:: 1 + len(values) // 1_000]
    ways = [(low <= sample) & (sample <= high) for low, high in _DATE_RANGES]
    ends_in_year = (sample > 1e6) & (sample < 32e6) & (abs(sample % 10_000 - 2000) <= 100)
    has_short_years = bool(sample.min() > 10_000) and _are_dates(sample + 2000_00_00)
    return has_short_years or any(way.mean() >= 0.9 for way in [*ways, ends_in_year])


def _are_dates(values: np.ndarray) -> bool:
    """Whether they all read as year, month and day, like 20240131."""
    if len(values) < 3 or values.min() < 1900_00_00 or values.max() > 2100_00_00:
        return False
    month, day = values // 100 % 100, values % 100
    return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
