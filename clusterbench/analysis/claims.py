"""Verdicts on a paper's claims."""

import math
from collections.abc import Sequence
from decimal import Decimal
from enum import StrEnum
from itertools import product
from typing import NamedTuple

from clusterbench.analysis.estimates import Estimate, Evidence, NoEvidence, average
from clusterbench.analysis.summary import ROUNDING, Summaries, cases_of, is_swept
from clusterbench.experiment.config.claims import Claim
from clusterbench.experiment.scored_runs import ScoredRuns

_IN_WORDS = {"at-most": "no higher", "at-least": "no lower"}


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    CALIBRATED = "calibrated"
    DIRECTION_ONLY = "direction only"
    NOT_REPRODUCED = "not reproduced"
    NOT_TESTABLE = "not testable"


class Judgement(NamedTuple):
    claim: Claim
    published: str
    measured: str
    verdict: Verdict
    results: ScoredRuns
    """What it was judged from."""

    @property
    def timed(self) -> bool:
        metric = self.results.metrics.get(self.claim.metric or "")
        return metric.varies_by_machine if metric else self.claim.metric == "time"


def judge_claims(
    claims: Sequence[Claim], results: ScoredRuns, summaries: Summaries
) -> list[Judgement]:
    return [
        Judgement(claim, _published(claim), *_judge(claim, results, summaries), results)
        for claim in claims
    ]


def _judge(claim: Claim, results: ScoredRuns, summaries: Summaries) -> tuple[str, Verdict]:
    """What was measured, in words, and the verdict."""
    if claim.metric is None:
        return claim.untestable, Verdict.NOT_TESTABLE
    try:
        evidence = Evidence(results, summaries, claim.metric, claim.statistic)
        measured, verdict = (_ordering if claim.relation else _number)(claim, evidence)
    except NoEvidence as gap:
        return str(gap), Verdict.NOT_TESTABLE
    if claim.untestable:
        return f"{measured}. {claim.untestable}", Verdict.NOT_TESTABLE
    if claim.calibrated and verdict != Verdict.NOT_TESTABLE:
        # The method was shaped to give this result: a match proves little, and less is a failure.
        verdict = Verdict.CALIBRATED if verdict == Verdict.REPRODUCED else Verdict.NOT_REPRODUCED
    return measured, verdict


def _published(claim: Claim) -> str:
    if claim.relation:
        return _IN_WORDS.get(claim.relation, claim.relation) + " on some" * (claim.on == "some")
    return f"{claim.published}×" if claim.published and claim.against else claim.published or ""


def _number(claim: Claim, evidence: Evidence) -> tuple[str, Verdict]:
    """Reproduced within half of the last printed digit, plus the sampling error."""
    assert claim.published and claim.algorithm
    printed = Decimal(claim.published.removesuffix("%"))
    unit = 0.01 if claim.published.endswith("%") else 1.0
    published = float(printed) * unit
    last_digit = int(printed.as_tuple().exponent)

    cases = cases_of(evidence.summaries, claim.datasets)
    if claim.against:
        parts = [evidence.ratio(at, claim.algorithm, to) for at in cases for to in claim.against]
    else:
        parts = [evidence.value(at, claim.algorithm) for at in cases]
    measured = average(parts, claim.published_runs)
    tolerance = claim.tolerance
    if tolerance is None:
        tolerance = 0.5 * 10.0**last_digit * unit + measured.margin

    remark = ""
    if abs(measured.value - published) <= tolerance + ROUNDING * abs(published):
        verdict = Verdict.REPRODUCED
        if claim.against and published != 1 and abs(measured.value - 1) < measured.margin:
            verdict, remark = Verdict.NOT_TESTABLE, "; too few runs to tell it from 1"
    elif claim.against and _same_side_of_one(measured, published):
        verdict = Verdict.DIRECTION_ONLY
    else:
        verdict = Verdict.NOT_REPRODUCED

    # One digit more than was printed.
    style = f".{max(1 - last_digit, 0)}f"
    if "e" in claim.published.lower():
        style = f".{len(printed.as_tuple().digits)}e"
    sign = "×" if claim.against else "%" if unit != 1 else ""
    text = f"{measured.value / unit:{style}}{sign} (tolerance {tolerance / unit:{style}})"
    return text + remark, verdict


def _same_side_of_one(measured: Estimate, published: float) -> bool:
    effect = (measured.value - 1) * math.copysign(1, published - 1)
    return published != 1 and effect > measured.margin + ROUNDING


def _ordering(claim: Claim, evidence: Evidence) -> tuple[str, Verdict]:
    """The means decide; a strict ordering is reproduced only beyond the sampling error."""
    assert claim.algorithm
    sign = -1 if claim.relation in ("lower", "at-most") else 1
    strict = claim.relation in ("lower", "higher")
    cases = cases_of(evidence.summaries, claim.datasets)
    clear, faint, failed = [], [], []
    for case, rival in product(cases, claim.against):
        difference = evidence.difference(case, claim.algorithm, rival)
        lead, theirs = sign * difference.value, evidence.value(case, rival).value
        rounding = ROUNDING * abs(theirs)
        place = f"{case[0]} at k = {case[1]}" if is_swept(cases) else case[0]
        if lead <= rounding if strict else lead < -rounding:
            failed.append((place, rival))
        elif strict and lead <= difference.margin:
            faint.append((place, rival))
        else:
            clear.append((place, rival))

    total = len(cases) * len(claim.against)
    needed = total if claim.on == "all" else 1
    if len(clear) >= needed:
        verdict, remark = Verdict.REPRODUCED, ""
    elif len(clear) + len(faint) >= needed:
        verdict = Verdict.DIRECTION_ONLY
        remark = f"; within sampling error on {_places(faint, claim)}"
    else:
        verdict, remark = Verdict.NOT_REPRODUCED, f"; fails on {_places(failed, claim)}"
    if total == 1:
        return f"{theirs + difference.value:.4g} against {theirs:.4g}", verdict
    return f"holds in {total - len(failed)} of {total}{remark}", verdict


def _places(comparisons: list[tuple[str, str]], claim: Claim) -> str:
    rivals: dict[str, list[str]] = {}
    for place, rival in comparisons:
        rivals.setdefault(place, []).append(rival)
    if len(claim.against) == 1:
        return ", ".join(rivals)
    return ", ".join(f"{place} (against {', '.join(names)})" for place, names in rivals.items())
