"""The paragraphs that open the report on a user's table."""

import numpy as np

from clusterbench.messages import count
from clusterbench.segments.describe_choice import describe_separation, describe_stability
from clusterbench.segments.descriptions import heading, title
from clusterbench.segments.measures import NOTABLE, Measure, percent
from clusterbench.segments.profile import Profile
from clusterbench.segments.segments import Segments


def summarise(segments: Segments) -> list[str]:
    profile = segments.portrait
    paragraphs = [
        _overview(profile, segments.preparation.user_file.n_rows - len(profile.rows)),
        _about_label(profile),
        _about_others(profile),
        _how_sure(segments),
    ]
    return [paragraph for paragraph in paragraphs if paragraph]


def _overview(profile: Profile, n_left_out: int) -> str:
    shares = profile.shares[: profile.k]
    lines = []
    if profile.k > 1:
        lines.append(
            f"The rows were sorted into {profile.k:,} clusters of similar rows. The largest holds "
            f"{percent(shares.max())} of them, and the smallest {percent(shares.min())}."
        )
    if len(profile.names) > profile.k:
        lines.append(f"{percent(profile.shares[-1])} of the rows are noise, in no cluster.")
    if n_left_out:
        lines.append(f"Left out, as the last section explains: {count(n_left_out, 'row')}.")
    telling = [one for one in profile.clustered if np.abs(one.contrast).max() >= NOTABLE]
    columns = list(dict.fromkeys(one.column for one in sorted(telling, key=profile.strength)[::-1]))
    if profile.k > 1 and columns and not profile.prose:
        *first, last = map(heading, columns[:3])
        lines.append(
            f"The clusters differ most in {', '.join(first)}{' and ' * bool(first)}{last}."
        )
    return " ".join(lines)


def _about_label(profile: Profile) -> str:
    classes = profile.label_measures
    if not classes or profile.k < 2:
        return ""
    start = f"The column {heading(classes[0].column)} was not used to make the clusters."
    if len(classes) == 1:
        return f"{start} {_range(classes[0], profile.k)}"
    right = profile.shares @ np.max([one.by_group for one in classes], axis=0)
    return (
        f"{start} Guessing it from a row's cluster is right for {percent(right)} of the rows, "
        f"against {percent(classes[0].overall)} without the clusters."
    )


def _about_others(profile: Profile) -> str:
    others = [one for one in profile.others if one.column != profile.label]
    top = max(profile.to_show(others, len(others)), key=profile.strength, default=None)
    if profile.k < 2 or not top or np.abs(top.contrast[: profile.k]).max() < NOTABLE:
        return ""
    return (
        f"Of the {'other ' * bool(profile.label)}columns that were not used, "
        f"{heading(top.column)} differs most by cluster. {_range(top, profile.k)}"
    )


def _range(measure: Measure, k: int) -> str:
    subject = f"The {'share with' if measure.is_share else 'median of'} {title(measure)}"
    ends = np.nanargmin(measure.by_group[:k]), np.nanargmax(measure.by_group[:k])
    low, high = (measure.write(measure.by_group[cluster]) for cluster in ends)
    if low == high:
        return f"{subject} is {low} in each."
    return (
        f"{subject} runs from {low} in cluster {ends[0] + 1} to {high} in cluster {ends[1] + 1}; "
        f"overall it is {measure.write(measure.overall)}."
    )


def _how_sure(segments: Segments) -> str:
    if segments.k < 2:
        return ""
    lines = [describe_separation(segments.separation)[0], *describe_stability(segments.resampling)]
    if (choice := segments.choice) and choice.as_good:
        lines.append(
            f"Another number of clusters would do about as well, such as {choice.as_good[0]}."
        )
    return " ".join(lines)
