"""Where a table starts and ends, judged from the first and last rows of a file or a sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile

from clusterbench.errors import InputError
from clusterbench.messages import count
from clusterbench.tableio.limits import check_limit
from clusterbench.tableio.spelling import is_number, is_word
from clusterbench.tableio.table import quoted

Row = Sequence[str]
SAMPLE_ROWS = 100
_COMMENT = ("# ", "% ", "```")
NOTE_ROWS = 50
_NOTE = r"\s*(sources?|(foot)?notes?|legend|quelle|anmerkung(en)?)\s*"
_PROSE = re.compile(rf"(?i){_NOTE}(:|$)|\s*([#*%]|```|.*: |(\S+ +){{3}})")


@dataclass(frozen=True)
class FileLayout:
    header: list[str] | None
    start: int
    """The index of the first row of data."""
    width: int
    notes: list[str]


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest length of the later rows, which are past any title."""
    counts = Counter(map(len, rows[len(rows) // 3 :]))
    return max(counts, key=lambda width: (counts[width], width))


def find_layout(sample: Mapping[int, Row], has_header: bool | None) -> FileLayout:
    """`sample` holds the first rows that are not blank, by their lines."""
    if not sample:
        raise InputError("is empty")
    lines, rows = list(sample), list(sample.values())
    width = usual_width(rows)
    check_limit("columns", max(map(len, rows)))
    numeric = list(islice((column for column in range(width) if _is_numeric(rows, column)), 50))
    cells = [[_at(row, column) for column in numeric] for row in rows]
    of_numbers = (i for i, row in enumerate(cells) if 2 * sum(map(is_number, row)) > len(numeric))
    first_numbers = next(of_numbers, 0)
    above = range(first_numbers)
    top = next((i for i in above if not _is_title(rows[i], width)), first_numbers)
    notes = []

    def likeness_to_header(i: int) -> tuple[int, ...]:
        """Names, unlike the groups above them or the units below, all differ."""
        blank_lines_below = lines[first_numbers] - lines[i] - (first_numbers - i)
        is_comment = rows[i][0].startswith(_COMMENT)
        fits = len(rows[i]) >= width - 1 and not any(rows[i][width + 1 :])
        n_distinct = len({cell.strip() for cell in rows[i]} - {""})
        return fits, n_distinct, not is_comment, -blank_lines_below

    named = [i for i in above if _are_names(cells[i], short=len(rows[i]) == width - 1 > 1)]
    at = max(named, key=likeness_to_header, default=None)
    after_blank = not rows[first_numbers][0].strip()
    if at is None and has_header is None and _is_series(cells[first_numbers:], after_blank):
        at = first_numbers
        notes.append(
            f"Took the row {_shown(rows[at])} for the header. "
            "If it is data, set the option `header` to false."
        )
    if at is None and (has_header or not numeric):
        at = top
    if has_header is False:
        at = None
    elif (heading := first_numbers - 1 if at is None else at) >= 0:
        _check_enough_names(rows[heading], rows[first_numbers], lines[heading])

    if skipped := (top if at is None else at):
        notes.append(f"Skipped {count(skipped, 'line')} above the table, from {_shown(rows[0])}.")
    if at is None:
        notes.append("Read without a header, so the columns are named by their numbers, from 1.")
        return FileLayout(None, top, width, notes)

    header, data = list(rows[at]), rows[at + 1 :]
    if header[0] == "#" and len(header) == width + 1:  # as NumPy writes it
        del header[0]
    if len(header) == width - 1 and any(_at(row, width - 1) for row in data):  # as R writes it
        header.insert(0, "")
        notes.append("The header is one name short, so the first column is named 1.")
    header += [""] * (width - len(header))
    return FileLayout(header, at + 1, len(header), notes)


def count_notes(last_rows: Iterable[Row], width: int) -> int:
    """How many rows, given from the foot upwards, are notes.

    They have no numbers, unless they begin like "Source:". At least one must read like a note,
    or they are records whose numbers are missing.
    """

    def may_be_note(row: Row) -> bool:
        cells = [cell for cell in row if cell.strip()]
        is_comment = row[0].startswith("# ") and len(cells) != width
        return is_comment or bool(re.match(f"(?i){_NOTE}:", row[0])) or all(map(is_word, cells))

    rows = list(takewhile(may_be_note, islice(last_rows, NOTE_ROWS)))
    return len(rows) if width > 1 and any(_PROSE.match(row[0]) for row in rows) else 0


def _check_enough_names(header: Row, row: Row, line: int) -> None:
    """Decimal commas between commas, for one, would otherwise pass for twice the columns."""
    n_cells = len(row) - (not row[-1].strip())
    if 2 <= len(header) < n_cells - 1 < 2 * len(header) and not header[0].startswith(_COMMENT):
        raise InputError(
            f"line {line} has {len(header)} names, but the rows below have {n_cells} cells. "
            "Mend the file or, if that line is a title, set the option `header` to false"
        )


def _at(row: Row, column: int) -> str:
    return row[column].strip() if column < len(row) else ""


def _shown(row: Row) -> str:
    return quoted(" ".join(" ".join(row).split()))


def _is_numeric(rows: Sequence[Row], column: int) -> bool:
    later = [_at(row, column) for row in rows[len(rows) // 3 :][-20:]]
    return sum(map(is_number, later)) >= max(1, sum(map(is_word, later)))


def _is_title(row: Row, width: int) -> bool:
    cells = [cell for cell in row if cell.strip()]
    is_sparse = len(row) != width or 2 * len(cells) <= width
    return is_word(cells[0]) and (is_sparse or cells[0].startswith(_COMMENT))


def _are_names(cells: Row, short: bool) -> bool:
    """Whether these cells, which stand above columns of numbers, name them."""
    words = [cell for cell in cells if is_word(cell)]
    if len(words) == 1 and re.fullmatch(r"[-+.,\d]+[^\d\s]?[.,\d]*", words[0]):
        return False  # more likely a mistyped number
    unnamed_index = short or not cells[0]
    return len(words) > sum(map(is_number, cells)) and 2 * len(words) + unnamed_index > len(cells)


def _is_series(rows: Sequence[Row], after_blank: bool) -> bool:
    """Whether the first row is a header such as 0, 1, 2 or 2019, 2020, unlike all the others."""
    first, *others = map(_whole_numbers, rows)
    if len(steps := _steps(first)) != 1 or len(first) < sum(map(is_number, rows[0])) or not others:
        return False
    if all(1900 <= year <= 2100 for year in first) and steps <= {1, 5, 10}:
        return not any(row and all(1800 <= cell <= 2200 for cell in row) for row in others)
    if steps == {1} and first[0] == 0:  # as pandas names columns
        is_unique = len(first) > 2 and all(_steps(row) != steps for row in others)
        stands_out = len(first) > 4 or all(max(row, default=10) > 9 for row in others)
        if after_blank or (is_unique and stands_out and len(others) >= 5):
            return True
    is_count = (steps == {1} and first[0] in (0, 1)) or (len(first) > 4 and min(steps) > 0)
    has_most = all(len(row) < len(first) for row in others)
    return is_count and has_most and len(others) * len(first) >= 30


def _steps(numbers: list[int]) -> set[int]:
    return {after - before for before, after in pairwise(numbers)}


def _whole_numbers(cells: Iterable[str]) -> list[int]:
    return [int(cell) for cell in cells if re.fullmatch(r"-?[0-9]{1,18}", cell)]
