import numpy as np
from sklearn.datasets import make_moons


def test_cluster_finds_the_moons_and_leaves_out_a_far_row(project):
    points, moon = make_moons(200, noise=0.03, shuffle=False, random_state=0)
    project.write("moons.csv", "x,y\n" + "".join(f"{x},{y}\n" for x, y in np.r_[points, [[3, 2]]]))
    printed = project("cluster", "moons.csv", "--algorithm", "hdbscan", "-o", "o.csv")
    *clusters, far = [line.split(",")[2] for line in project.read("o.csv").splitlines()[1:]]
    assert "found 2 clusters" in printed.stdout
    assert len(set(zip(clusters, moon, strict=True))) == 2
    assert far == ""
