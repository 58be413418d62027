import math

from clusterbench.analysis.references import best_over_references
from tests.report.made import make_results, run


def test_a_seed_gets_its_best_scores_unless_one_of_its_fits_failed():
    rows = [
        run("a", "x", k=3, seed=0, ari=0.2, mirkin=0.1, cost=9),
        run("a", "x", k=3, seed=1, ari=0.9, mirkin=0.1, cost=9),
        run("a", "x", k=5, seed=0, ari=0.7, mirkin=0.3, cost=4),
        run("a", "x", k=5, seed=1, status="timeout"),
        run("swept", "x", k=3, seed=0, ari=0.1, mirkin=0.5, cost=2),
        run("swept", "x", k=5, seed=0, ari=0.4, mirkin=0.6, cost=1),
    ]
    results = make_results(rows, ["ari", "mirkin", "cost"])
    runs = best_over_references(results.runs, {"a": [3, 5]}, results.metrics.values())
    assert runs.loc[0, ["k", "ari", "mirkin", "cost"]].tolist() == [3, 0.7, 0.1, 9]
    assert runs.loc[1, "status"] == "timeout" and math.isnan(runs.loc[1, "ari"])
    assert runs[2:].equals(results.runs[4:])
