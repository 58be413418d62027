"""A few words for each cluster, which tell it from the others."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from clusterbench.messages import one_line
from clusterbench.segments.measures import NOTABLE, Measure
from clusterbench.segments.profile import Profile

_LEAST_TRAITS, _USUAL_TRAITS, _MOST_TRAITS = 2, 3, 5
_LONGEST_NAME, _LONGEST_QUOTE = 40, 90
_READ_TEXTS, _MOST_WORDS = 5_000, 5


def clip(text: str, length: int = _LONGEST_NAME) -> str:
    """The middle goes, since names differ most at their ends."""
    text, half = one_line(text), length // 2
    return text if len(text) <= length else f"{text[:half]}…{text[1 - half :]}"


def excerpt(text: str, length: int) -> str:
    text = " ".join(one_line(text).split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def heading(column: str) -> str:
    """A column's name for tables and plots, where a bare number would read as a value."""
    return f"column {column}" if column.isdigit() else clip(column)


def title(measure: Measure) -> str:
    return heading(measure.column) + clip(measure.condition)


def describe(profile: Profile) -> list[str]:
    """For each group that is shown. Only the columns that were clustered on count."""
    if profile.prose:
        quotes = (_quote(profile, rows) for rows in profile.typical)
        parts = zip(_marked_words(profile), quotes, strict=True)
        texts = ["; ".join(filter(None, both)) for both in parts]
    elif len(profile.groups.sizes) == 1:
        texts = ["all of the rows"] * profile.k
    else:
        texts = [_in_words(each, cluster) for cluster, each in enumerate(_choose_traits(profile))]
    # Clusters can differ in what no median shows, as two rings around one centre do.
    uses = Counter(texts)
    for cluster, text in enumerate(texts):
        if uses[text] > 1 or not text:
            example = f"rows like {profile.place(profile.typical[cluster][0])}"
            texts[cluster] = f"{text}; {example}" if text else example
    return [*texts, "rows that are in no cluster"][: len(profile.shown)]


def legend(profile: Profile) -> list[str]:
    """What the words of the descriptions mean."""
    if len(profile.groups.sizes) == 1:
        return []
    notes = []
    if profile.n_shown < profile.k:
        notes.append(f"These are the {profile.n_shown} largest of {profile.k:,} clusters.")
    if profile.prose:
        marks = "A word marks a cluster if its texts have it at least twice as often as the others."
        return [*notes, marks]
    amounts = "High and low compare a cluster with all other rows."
    if profile.k > 2:
        amounts += " Highest, lowest and mid-range compare its median with the other clusters'."
    return notes + [amounts] * any(not one.is_share for one in profile.clustered)


def most_telling(profile: Profile, most: int) -> list[Measure]:
    """What the descriptions name, and then whatever else differs most by cluster."""
    lines = profile.to_show(profile.readable, len(profile.clustered))
    columns = {one.column for traits in _choose_traits(profile) for one in traits}
    chosen: list[Measure] = []
    for one in sorted(lines, key=lambda m: (m.column not in columns, -profile.strength(m))):
        is_named = one.column in columns
        if len(chosen) < most and (is_named or not any(_repeats(one, other) for other in chosen)):
            chosen.append(one)
    return chosen


def _marked_words(profile: Profile) -> list[str]:
    """For each cluster, words that its texts have at least twice as often as the others'."""
    from sklearn.feature_extraction.text import CountVectorizer

    groups = profile.groups
    counts = np.minimum(groups.sizes, max(50, _READ_TEXTS // len(groups.sizes)))
    texts = profile.rows[profile.prose].iloc[groups.draw(counts)].astype(object).fillna("")
    vectorizer = CountVectorizer(
        token_pattern=r"\b[^\W\d_]{3,30}\b", stop_words="english", binary=True, max_features=5_000
    )
    try:
        has_word = vectorizer.fit_transform(str(text)[:1_000] for text in texts)
    except ValueError:  # There is no word at all.
        return [""] * profile.n_shown
    words, ends = vectorizer.get_feature_names_out(), np.cumsum(counts)
    overall = np.repeat(profile.shares / counts, counts) @ has_word
    phrases = []
    for n, end, share in zip(counts[: profile.n_shown], ends, profile.shares, strict=False):
        inside = np.ones(n) @ has_word[end - n : end] / n
        outside = (overall - share * inside) / (1 - share) if share < 1 else inside
        is_marked = (inside >= max(0.05, 3 / n)) & (inside >= 2 * outside)
        best = np.argsort(outside - inside, kind="stable")
        marked = ", ".join(words[best[is_marked[best]][:_MOST_WORDS]])
        phrases.append(marked and f"marked by the words {marked}")
    return phrases


def _quote(profile: Profile, rows: np.ndarray) -> str:
    """One long text, or a few short ones."""
    cells = list(dict.fromkeys(profile.rows[profile.prose].iloc[rows].dropna().map(str)))
    if sum(map(len, cells)) > _LONGEST_QUOTE:
        cells = cells[:1]
    quotes = ", ".join(f"“{excerpt(cell, _LONGEST_QUOTE)}”" for cell in cells)
    return quotes and f"rows like {quotes}"


def _choose_traits(profile: Profile) -> list[dict[Measure, str]]:
    """Each cluster's strongest contrasts, and then whatever parts it from clusters like it.

    Each comes with the word for the cluster's value.
    """
    measures, k = profile.readable, profile.k
    contrasts = np.array([one.contrast[:k] for one in measures]).reshape(len(measures), k)
    stands_out = np.array([_stands_out(one, k) for one in measures]).reshape(len(measures), k)
    words = [_words(one, k) for one in measures]
    traits: list[dict[Measure, str]] = [{} for _ in range(profile.n_shown)]
    for cluster, chosen in enumerate(traits):
        for i in np.argsort(-np.abs(contrasts[:, cluster]).round(9), kind="stable"):
            if len(chosen) == _USUAL_TRAITS:
                break
            if stands_out[i, cluster] and _is_new(measures[i], chosen):
                chosen[measures[i]] = words[i][cluster]

    def add_what_varies(cluster: int, variation: np.ndarray) -> None:
        for i in np.argsort(-variation.round(9), kind="stable"):
            one = measures[i]
            if variation[i] >= NOTABLE and _applies(one, cluster) and _is_new(one, traits[cluster]):
                traits[cluster][one] = words[i][cluster]
                return

    among_all = np.ptp(contrasts, axis=1) if k else contrasts
    for cluster, chosen in enumerate(traits):
        for _ in range(_LEAST_TRAITS - len(chosen)):
            add_what_varies(cluster, among_all)
    for _ in range(_MOST_TRAITS - _USUAL_TRAITS):
        alike = defaultdict(list)
        for cluster, chosen in enumerate(traits):
            alike[frozenset(chosen.items())].append(cluster)
        for clusters in alike.values():
            among_them = np.ptp(contrasts[:, clusters], axis=1)
            for cluster in clusters if len(clusters) > 1 else []:
                add_what_varies(cluster, among_them)
    return traits


def _stands_out(measure: Measure, k: int) -> np.ndarray:
    """A share must be larger than elsewhere. A median must lean the way that the ranks do."""
    values, contrast = measure.by_group[:k], measure.contrast[:k]
    if measure.is_share:
        return contrast >= NOTABLE
    every = np.append(measure.by_group, measure.overall)
    is_high = (contrast >= NOTABLE) & (values >= measure.overall) & (values > np.nanmin(every))
    is_low = (contrast <= -NOTABLE) & (values <= measure.overall) & (values < np.nanmax(every))
    return is_high | is_low


def _applies(measure: Measure, cluster: int) -> bool:
    value = measure.by_group[cluster]
    return bool(value > 0.5 if measure.is_share else np.isfinite(value))


def _is_new(measure: Measure, chosen: Iterable[Measure]) -> bool:
    return not any(one.column == measure.column or _repeats(one, measure) for one in chosen)


def _repeats(one: Measure, other: Measure) -> bool:
    """Equal shares in every cluster are most likely one fact, which several columns state."""
    return one.is_share and np.array_equal(one.by_group, other.by_group)


def _words(measure: Measure, k: int) -> np.ndarray:
    """The word for each cluster's value, if any suits it."""
    values = measure.by_group[:k]
    if measure.is_share:
        return np.select([values == 1, values > 0.5], ["always", "mostly"], "often")
    known = np.sort(values[np.isfinite(values)])
    below, above = known.searchsorted(values), len(known) - known.searchsorted(values, "right")
    stands_out, is_high = _stands_out(measure, k), measure.contrast[:k] > 0
    cases = {
        "highest": stands_out & is_high & (below == k - 1) & (k > 2),
        "high": stands_out & is_high,
        "lowest": stands_out & (above == k - 1) & (k > 2),
        "low": stands_out,
        "mid-range": (below > 0) & (above > 0),
    }
    return np.select(list(cases.values()), list(cases), "")


def _in_words(traits: dict[Measure, str], cluster: int) -> str:
    """Such as "high spend (median 2,340), low age (31); mostly plan = Gold (78%)"."""
    amounts = list[str]()
    shares: dict[str, list[str]] = {"always": [], "mostly": [], "often": []}
    for one, word in traits.items():
        value = one.write(one.by_group[cluster])
        if one.is_share:
            shares[word].append(title(one) if word == "always" else f"{title(one)} ({value})")
        elif word:
            amounts.append(f"{word} {title(one)} ({'median ' * (not amounts)}{value})")
        else:
            amounts.append(f"median {title(one)} {value}")
    parts = [f"{word} {', '.join(texts)}" for word, texts in shares.items() if texts]
    return "; ".join([", ".join(amounts), *parts] if amounts else parts)
