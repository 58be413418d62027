import clusterbench


def test_a_sweep_counts_as_one_data_set(tmp_path):
    sweep = {"name": "size", "blobs": {"n": [20, 30, 40], "k": 2}}
    config = {"datasets": [sweep, "iris", "wine"], "algorithms": ["kmeans", "kmeans++"]}
    results = clusterbench.run(config | {"seeds": 1, "metrics": ["ari"], "plots": []}, out=tmp_path)
    assert "| Data sets | 3 |" in (results.folder / "statistics-ranks.md").read_text()
