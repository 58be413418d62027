"""Small clustered tables."""

import numpy as np
import pandas as pd

from clusterbench.segments.prepared import Prepared, PreparedColumn
from clusterbench.segments.profile import make_profile


def shop():
    rng, numbers = np.random.default_rng(0), np.repeat([1, 2, 3], [50, 30, 20])
    rows = {
        "id": [f"c{i}" for i in range(100)],
        "visits": rng.poisson(10 * numbers),
        "spend": rng.lognormal(5 - numbers),
        "plan": np.where(rng.random(100) < numbers / 3, "Gold", "Basic"),
        "age": rng.integers(18, 80, 100),
        "remark": [f"called on day {i}" for i in range(100)],
        "churn": np.where(rng.random(100) < 0.8 / numbers**2, "Yes", "No"),
    }
    return pd.DataFrame(rows), numbers


def profiled(rows, numbers, columns=None, label=None, ids=()):
    """As if `columns` had been clustered on, unscaled."""
    parts, prepared, start = [], [], 0
    for name in columns or rows:
        is_category = rows[name].dtype.kind not in "iuf"
        cells = pd.get_dummies(rows[name]) if is_category else rows[[name]].fillna(0)
        parts.append(cells.to_numpy(float))
        prepared.append(
            PreparedColumn(name, slice(start, start := start + cells.shape[1]), is_category)
        )
    points = Prepared(np.hstack(parts), prepared)
    return make_profile(rows, np.asarray(numbers), points, label, ids), points
