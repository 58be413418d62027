# Gagolewski's benchmark suite by its own protocol: unscaled, at each reference's k, and without
# the reference's noise. Every method has its defaults, except where they cannot work on such data.
title: The standard suite
seeds: 3
timeout: 600
datasets:
  - {suite: [fcps, graves, other, sipu, uci, wut], max_rows: 10000}
algorithms:
  - {name: any-shape, note: It was designed on these sets.}
  - split-merge
  - kmeans
  - kmeans++
  - greedy-kmeans++
  - pifkm
  - ikmeans-+
  - minmax
  - ccia
  - kd-tree
  - cao-stand-in
  - dissimilarity
  - pyramid
  - ward
  - single
  - complete
  - average
  - median
  - centroid
  - gmm
  - bisecting-kmeans
  - minibatch-kmeans
  - hdbscan
  # The default kernel has a width of 1, whatever the data's units.
  - {name: spectral, params: {affinity: nearest_neighbors}}
  # These two take a length, so each gets the one with the best silhouette.
  - {name: birch, grid: {threshold: [0.03, 0.3, 3, 30, 300, 3000]}, select: silhouette}
  - name: dbscan
    grid: {eps: [0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, 10000, 30000]}
    select: silhouette
metrics: [ari, nca]
plots:
  - {name: ranks, kind: critical-difference, metric: ari}
  - {name: heatmap, kind: heatmap, metric: ari}
  - name: gallery
    kind: gallery
    truth: true
    # Sets that papers often show: rings, spirals, and unequal or touching groups.
    datasets: [wut/smile, sipu/spiral, sipu/compound, sipu/aggregation, sipu/unbalance, sipu/s3]
    algorithms: [any-shape, split-merge, ward, single, gmm, spectral, hdbscan]
