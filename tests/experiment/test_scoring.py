from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from clusterbench.experiment.cache import Cache
from clusterbench.experiment.config.load import load_experiment
from clusterbench.experiment.fit import OK, Outcome
from clusterbench.experiment.plan import make_plan
from clusterbench.experiment.scorer import Scorer
from clusterbench.experiment.scoring import score_runs
from clusterbench.experiment.store import scratch_store
from clusterbench.metrics import METRICS, Clustering


def test_fits_that_share_their_labels_keep_their_own_facts(tmp_path):
    config = tmp_path / "study.yaml"
    config.write_text(
        f"{{seeds: 4, datasets: [iris], algorithms: [kmeans], metrics: {[*METRICS]}}}"
    )
    plan = make_plan(load_experiment(config), tmp_path)
    data, rows = plan.cases[0].data, np.arange(150)
    labelings = [rows // 50, rows % 3 - 1, rows // 50, np.full(150, -1)]
    facts = [(0.5 + seed, 7 + seed, seed) for seed in range(4)]
    with scratch_store() as store:
        for key, labels, own in zip(plan.fits, labelings, facts, strict=True):
            store.put([(key, Outcome(OK, "", *own, labels=labels.astype(np.int8)))])
        runs = score_runs(Cache(plan, store)).runs

    assert runs["clusters"].tolist() == [3, 2, 3, 0]
    assert runs["noise_rows"].tolist() == [0, 50, 0, 150]
    for index, (labels, own) in enumerate(zip(labelings, facts, strict=True)):
        clustering = Clustering(data.features, labels, data.classes, *own)
        expected = [metric.compute(clustering) for metric in METRICS.values()]
        assert runs.loc[index, [*METRICS]].tolist() == pytest.approx(expected, nan_ok=True)


def test_kept_scores_follow_the_labels_the_classes_and_the_metrics(tmp_path, monkeypatch):
    def plan_of(metrics):
        config = tmp_path / "study.yaml"
        config.write_text(
            "{seeds: 1, datasets: [{blobs: {n: 10000, k: 2}}], algorithms: [kmeans], "
            f"metrics: {metrics}}}"
        )
        return make_plan(load_experiment(config), tmp_path)

    def score(plan, labels, metric):
        store.put([(*plan.fits, Outcome(OK, seconds=1.0, labels=labels.astype(np.int8)))])
        return score_runs(Cache(plan, store)).runs[metric].item()

    plan = plan_of("[ari]")
    classes, halves = plan.cases[0].data.classes, np.arange(10000) // 5000
    truth = classes.copy()
    with scratch_store() as store:
        assert score(plan, truth, "ari") == 1
        assert score(plan, halves, "ari") < 0.01
        with monkeypatch.context() as patch:
            patch.setitem(METRICS, "ari", replace(METRICS["ari"], compute=None))
            assert score(plan_of("[ari, ri]"), truth, "ri") == 1
            assert score(plan, truth, "ari") == 1
        classes[:] = halves
        assert score(plan, halves, "ari") == 1


def test_kept_scores_follow_the_noise_rule_and_the_references_noise(tmp_path):
    def ari(rule, more=""):
        config = tmp_path / "study.yaml"
        config.write_text(
            f"{{seeds: 1, noise: {rule}, algorithms: [kmeans], metrics: [ari], "
            f"datasets: [{{blobs: {{n: 10000, k: 3}}, k: 3, {more}}}]}}"
        )
        plan = make_plan(load_experiment(config), tmp_path)
        labels = plan.cases[0].data.classes - 1  # Class 0 is labelled as noise.
        store.put([(*plan.fits, Outcome(OK, seconds=1.0, labels=labels.astype(np.int8)))])
        return score_runs(Cache(plan, store)).runs["ari"].item()

    with scratch_store() as store:
        assert ari("group") == 1
        assert ari("nearest") < ari("singletons") < 1
        assert ari("singletons", "noise_class: 0") == 1
        assert len(store.names("scores")) == 4


def test_a_run_is_scored_against_the_references_that_have_its_k(tmp_path):
    config = tmp_path / "study.yaml"
    config.write_text("{datasets: [iris], algorithms: [kmeans], metrics: [ari, mirkin]}")
    experiment = load_experiment(config)
    (case,) = make_plan(experiment, tmp_path).cases
    rows = np.arange(150)
    species, halves, stripes = rows // 50, rows // 75, rows % 3
    noisy_stripes = np.where(rows < 20, -1, stripes)
    case = replace(case, data=replace(case.data, other_references=(halves, noisy_stripes)))

    def scores(labels, k):
        values = scorer.score(Outcome(OK, seconds=1.0, labels=labels), k).values
        return [values["ari"], values["mirkin"]]

    with scratch_store() as store:
        scorer = Scorer(case, experiment.metrics, "group", store, own_scores=None)
        assert scores(species, 3) == scores(stripes, 3) == [1, 0]
        assert scores(halves, 2) == scores(halves, 7) == scores(halves, None) == [1, 0]
        assert scores(halves, 3)[0] == pytest.approx(adjusted_rand_score(species, halves))
