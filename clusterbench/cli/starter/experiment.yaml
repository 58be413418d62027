# yaml-language-server: $schema=clusterbench.schema.json
#
# Run this with: clusterbench run experiment.yaml
# Edit it, or mine.py, and run it again: only what changed is fitted.
title: Trimmed k-means against five baselines

seeds: 10          # the seeds 0 to 9, or a list; a deterministic algorithm is fitted once
scale: standard    # none, minmax or standard; a data set may have its own
timeout: 600       # seconds for one fit

datasets:          # k is the number of classes unless you give it; a list of k is swept
  - iris           # `clusterbench list` names the built-in sets
  - wine
  - {name: separate, blobs: {n: 2000, k: 8, box: 25}}
  - {name: overlapping, blobs: {n: 2000, k: 8, box: 10}}
  - {name: outliers, blobs: {n: 2000, k: 5, box: 15, outliers: 100}}
  - {name: wide, blobs: {n: 1000, features: 20, k: 10, spread: 6}}
  # - {suite: [fcps, wut], max_rows: 10000}     # the standard benchmark, downloaded once
  # - {name: glass, uci: 42}
  # - {name: shop, file: shop.csv, label: segment, drop: [id], k: [3, 4]}

algorithms:
  # `use` takes a function or a scikit-learn-style class, and runs its code.
  - {name: Ours, use: "mine.py:TrimKMeans", params: {trim: 0.05}}
  - kmeans++
  - pifkm
  - ward
  - {name: Gaussian mixture, use: gmm}
  - {name: Birch, use: birch, params: {threshold: 0.1}}
  # A grid runs every combination, and `select` keeps the best on each data set:
  # - {name: DBSCAN, use: dbscan, grid: {eps: [0.3, 0.6]}, select: silhouette}

metrics: [cost, time, accuracy, ari]

control: Ours      # the significance tests set this one against each of the others

# Without `tables` and `plots` you get the usual ones. To choose your own:
# tables:
#   - {name: quality, metrics: [accuracy, ari], baselines: kmeans++}
# plots:
#   - {name: iris, datasets: iris, truth: true}
#   - {name: ranks, kind: critical-difference, metric: ari}
