# Our split-merge search beside the papers' methods and scikit-learn, by the k-means cost.
# The dissimilarity method, the pyramid and MinMax do not aim at that cost.
title: The lowest k-means cost on the UCI sets
seeds: 10

datasets: [iris, wine, seeds, soybean, wholesale, segment, mfccs, letter]

algorithms:
  - split-merge
  - name: split-merge thorough
    use: split-merge
    params: {effort: thorough}
    note: Letter and Segment are among the sets that it was designed on.
  - {name: scikit-learn, use: sklearn.cluster.KMeans, params: {n_init: 10}, note: With 10 restarts.}
  - kmeans++
  - pifkm
  - ikmeans-+
  - minmax
  - dissimilarity
  - pyramid

control: split-merge
metrics: [cost, time, ari]

tables:
  - {name: cost-and-time, title: Cost and time, metrics: [cost, time], baselines: split-merge}
  - {name: ari, title: Agreement with the true classes (ARI), metrics: ari}

plots:
  - {name: cost-time, kind: cost-time, datasets: [segment, mfccs, letter]}
  - {name: ranks, kind: critical-difference}
