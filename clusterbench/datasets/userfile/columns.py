"""Which columns are not measurements, and why."""

import re

import numpy as np

from clusterbench.datasets.userfile.arrow import as_text, has_number_type, matches
from clusterbench.datasets.userfile.numbers import Numbers
from clusterbench.datasets.userfile.table import Table, quoted

# Names are matched as lower-case words with single spaces between them.
_ID_NAME = re.compile(
    r"(.* )?(id|ids|uuid|guid)|id .*|(customer|user|client|row|record|order|product|patient)id"
    r"|(.* )?(zip|zip ?code|post ?code|postal code|(tele)?phone (no|number))|(tele)?phone"
    r"|plz|postleitzahl|telefon(nummer)?"
    r"|unnamed 0|index level \d+|row ?names?|identifier"
)
_ID_NAME_IF_DISTINCT = re.compile(
    r"(.* )?(no|nr|number|code|key|#)|index|idx|row|serial|.*nummer|\w{4,}nr"
)
_DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp)|date .*")
_DATE_NAME_IF_IN_RANGE = re.compile(
    r"day|datum|fecha|dob|birthday|(joined|created|updated|born|ordered)( at| on)?|.* since"
)
_SPREADSHEET_DAYS = 18_264, 54_789  # 1950 to 2050
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}\b|\d\d?:\d\d|\d\d?[ -][A-Z][a-z]{2}[ -]\d{2,4}")


def why_left_out(table: Table, column: int, numbers: Numbers, records: np.ndarray) -> str | None:
    """The reason not to cluster on a column, judged by the rows marked in `records`."""
    present = records & ~np.isnan(numbers.values)
    values = numbers.values if present.all() else numbers.values[present]
    words = numbers.words[records[numbers.words]]
    if len(words) > len(values):
        example = table.cell(int(words[0]), column).strip()
        kind = "dates or times" if _DATE.match(example) else "text"
        return f"it holds {kind}, such as {quoted(example)}"
    if not len(values):
        return "it holds no values"
    if column in table.categories:
        return "the file declares it as categories, text or times"
    name = _words(table.names[column])
    if _DATE_NAME.fullmatch(name):
        return "its name says that it holds dates"
    first_day, last_day = _SPREADSHEET_DAYS
    if (
        _DATE_NAME_IF_IN_RANGE.fullmatch(name)
        and first_day < values.min() <= values.max() < last_day
    ):
        return "its name and its numbers look like a spreadsheet's dates"
    if not (_are_whole(values[:100]) and _are_whole(values)):
        return None
    if _ID_NAME.fullmatch(name):
        return "its name says that it is an id"
    is_unnamed_index = column == 0 and table.header is not None and not table.header[0].strip()
    if (is_unnamed_index or _ID_NAME_IF_DISTINCT.fullmatch(name)) and _are_distinct(values):
        return "it looks like an id: its whole numbers all differ"
    is_coordinate = len(table.columns) == 1 or table.names[column] in ("x", "y", "z")
    if not is_coordinate and _numbers_the_rows(values, is_first=column == 0):
        return "it numbers the rows"
    if _are_dates(values):
        return f"it holds dates, such as {values[0]:.0f}"
    if has_number_type(table.columns[column]):
        return None
    if (padded := matches(as_text(table.columns[column][:10_000]), r"^\s*0\d\d+\s*$")).any():
        return f"it holds codes, such as {quoted(table.cell(int(padded.argmax()), column))}"
    return None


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
    """Runs too long to be chance: 1, 2, 3... anywhere, or any run in the first column."""
    if values.max() != values.min() + len(values) - 1:
        return False
    if values[0] in (0, 1) and (np.diff(values) == 1).all():
        return len(values) >= (5 if is_first else 20)
    return is_first and len(values) >= 20 and _are_distinct(values)


def _are_dates(values: np.ndarray) -> bool:
    """Whether they all read as year, month and day, like 20240131."""
    if len(values) < 3 or values.min() < 1900_00_00 or values.max() > 2100_00_00:
        return False
    month, day = values // 100 % 100, values % 100
    return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
