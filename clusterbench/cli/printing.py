"""What several commands print."""

from collections.abc import Sequence

from clusterbench.messages import count, first_lines


def print_differences(name: str, lines: Sequence[str]) -> None:
    print(f"{name}: {count(len(lines), 'difference')} from the reference")
    for line in first_lines(lines):
        print(f"  {line}")
