import numpy as np

from clusterbench.metrics import METRICS, Clustering

INTERNAL = ["cost", "ch", "silhouette", "davies_bouldin"]
AGREEMENT = ["accuracy", "nca", "purity", "ari", "ri", "mirkin", "nmi", "ami", "fowlkes_mallows"]
EXTERNAL = [name for name, metric in METRICS.items() if metric.needs_classes]
P = np.array([0.0, 1, 10, 11, 20, 21])
P_LABELS = [0, 0, 1, 1, 2, 2]


def scores(names, points, labels, classes=None, **noise):
    points = np.asarray(points)
    clustering = Clustering(points.reshape(len(points), -1), np.asarray(labels), classes, **noise)
    return {name: METRICS[name].compute(clustering) for name in names}


def score(name, points, labels):
    return scores([name], points, labels)[name]


def agreement(name, labels, classes):
    return scores([name], np.arange(len(labels)), labels, np.asarray(classes))[name]
