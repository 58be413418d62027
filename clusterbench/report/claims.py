"""Verdicts as tables."""

from collections import Counter
from collections.abc import Mapping, Sequence

from clusterbench.analysis.claims import Judgement, Verdict
from clusterbench.report.notes import Remarks
from clusterbench.report.table import Cell, Table

_MEANING = (
    "Reproduced: a number is within the tolerance (half of its last printed digit, plus the 95% "
    "sampling error), or an ordering holds. Direction only: a ratio is on the published side of "
    "1 but outside the tolerance, or an ordering of means is within the sampling error."
)
_CALIBRATED = (
    "Calibrated: it matches, but the implementation was chosen to match this very result, so that "
    "is no independent test."
)
_TIMES = (
    "A claim about time is about an implementation. It is judged here from this one, timed one "
    "fit at a time, and may come out otherwise on another machine."
)


def claims_table(
    judgements: Sequence[Judgement], title: str = "Published against measured"
) -> Table:
    rows = [[Cell(one.claim.says), Cell(one.claim.where), *_findings(one)] for one in judgements]
    notes = [_MEANING, *_calibrated_notes(judgements)]
    notes += [_TIMES] * any(one.claim.metric == "time" for one in judgements)
    notes += dict.fromkeys(note for one in judgements for note in _caveats(one))
    columns = ["Claim", "Where", "Published", "Measured", "Verdict"]
    return Table("claims", title, columns, rows, notes)


def all_claims_table(by_paper: Mapping[str, Sequence[Judgement]]) -> Table:
    """The claims of several papers, for programs."""
    rows = [
        [Cell(paper), Cell(one.claim.says), *_findings(one), Cell(one.claim.where)]
        for paper, judgements in by_paper.items()
        for one in judgements
    ]
    columns = ["paper", "claim", "published", "measured", "verdict", "where"]
    return Table("claims", "", columns, rows)


def scoreboard(by_paper: Mapping[str, Sequence[Judgement]]) -> Table:
    rows = []
    for paper, judgements in by_paper.items():
        for about, timed in ("results", False), ("time", True):
            if tally := Counter(one.verdict for one in judgements if one.timed == timed):
                counts = [Cell(str(tally[one]), tally[one], timed=timed) for one in Verdict]
                rows.append([Cell(paper), Cell(about), *counts])
    columns = ["Paper", "Claims about", *(verdict.capitalize() for verdict in Verdict)]
    notes = _calibrated_notes([one for judgements in by_paper.values() for one in judgements])
    return Table("scoreboard", "Verdicts", columns, rows, notes, keys=2)


def _calibrated_notes(judgements: Sequence[Judgement]) -> list[str]:
    return [_CALIBRATED] * any(one.verdict == Verdict.CALIBRATED for one in judgements)


def _caveats(one: Judgement) -> list[str]:
    claim, results = one.claim, one.results
    if not (claim.metric and claim.algorithm):
        return []
    remarks = Remarks(results, claim.datasets, [claim.algorithm, *claim.against])
    tuned = [name for name in remarks.members if name in results.tuned and name in results.notes]
    notes = remarks.references([claim.metric]) + remarks.noise([claim.metric])
    return notes + [f"{name}: {results.notes[name]}" for name in tuned]


def _findings(one: Judgement) -> list[Cell]:
    measured = [Cell(text, timed=one.timed) for text in (one.measured, one.verdict)]
    return [Cell(one.published), *measured]
