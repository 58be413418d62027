# Dissimilarity-neighbourhood k-means (Li, Wei, Zhang and Liu 2021): its Tables 1 to 3 and
# Figures 1 and 2.
title: Dissimilarity-neighbourhood k-means
paper: dissimilarity
seeds: 400

datasets:
  - {name: Iris, use: iris}
  - {name: Seeds, use: seeds}
  - {name: Wine, use: wine}

algorithms: [kmeans, cao-stand-in, dissimilarity]
control: dissimilarity
metrics: [accuracy, iterations, outliers, cost, time]

tables:
  - {name: table1, title: Table 1. Iris, datasets: Iris, metrics: [accuracy, iterations, outliers]}
  - {name: table2, title: Table 2. Seeds, datasets: Seeds, metrics: [accuracy, iterations, outliers]}
  - {name: table3, title: Table 3. Wine, datasets: Wine, metrics: [accuracy, iterations, outliers]}

plots:
  - {name: figure1, title: Figure 1. Accuracy, kind: bars, metric: accuracy}
  - {name: figure2, title: Figure 2. Iterations, kind: bars, metric: iterations}

claims:
  - says: Accuracy at least that of k-means and of Cao et al. (our stand-in) on every set
    where: Tables 1 to 3, Figure 1
    metric: accuracy
    algorithm: dissimilarity
    is: at-least
    against: [kmeans, cao-stand-in]
  - says: Fewer iterations than k-means and than Cao et al. (our stand-in) on every set
    where: Tables 1 to 3, Figure 2
    metric: iterations
    algorithm: dissimilarity
    is: lower
    against: [kmeans, cao-stand-in]

  # Our reading of the paper's lost formulas was chosen to give these nine figures.
  - &method
    says: Accuracy on Iris
    where: Table 1
    datasets: Iris
    metric: accuracy
    published: 90.00%
    algorithm: dissimilarity
    calibrated: true
  - {<<: *method, says: Iterations on Iris, where: Table 1,
     datasets: Iris, metric: iterations, published: 3}
  - {<<: *method, says: Outliers on Iris, where: Section 1.2,
     datasets: Iris, metric: outliers, published: 9}
  - {<<: *method, says: Accuracy on Seeds, where: Table 2,
     datasets: Seeds, metric: accuracy, published: 90.95%}
  - {<<: *method, says: Iterations on Seeds, where: Table 2,
     datasets: Seeds, metric: iterations, published: 7}
  - {<<: *method, says: Outliers on Seeds, where: Section 1.2,
     datasets: Seeds, metric: outliers, published: 12}
  - {<<: *method, says: Accuracy on Wine, where: Table 3,
     datasets: Wine, metric: accuracy, published: 70.22%}
  - {<<: *method, says: Iterations on Wine, where: Table 3,
     datasets: Wine, metric: iterations, published: 3}
  - {<<: *method, says: Outliers on Wine, where: Section 1.2,
     datasets: Wine, metric: outliers, published: 12}

  # The paper does not say how many runs it averaged. Its mean iteration counts are all multiples
  # of 0.05, so it took 20 at least.
  - &kmeans
    says: Mean accuracy of k-means on Iris
    where: Table 1
    datasets: Iris
    metric: accuracy
    published: 81.43%
    algorithm: kmeans
    published_runs: 20
  - {<<: *kmeans, says: Mean iterations of k-means on Iris, where: Table 1,
     datasets: Iris, metric: iterations, published: 8.25}
  - {<<: *kmeans, says: Mean accuracy of k-means on Seeds, where: Table 2,
     datasets: Seeds, metric: accuracy, published: 89.31%}
  - {<<: *kmeans, says: Mean iterations of k-means on Seeds, where: Table 2,
     datasets: Seeds, metric: iterations, published: 9.10}
  - {<<: *kmeans, says: Mean accuracy of k-means on Wine, where: Table 3,
     datasets: Wine, metric: accuracy, published: 65.08%}
  - {<<: *kmeans, says: Mean iterations of k-means on Wine, where: Table 3,
     datasets: Wine, metric: iterations, published: 8.55}

  - &cao
    says: Accuracy of Cao et al. on Iris
    where: Table 1
    datasets: Iris
    metric: accuracy
    published: 89.33%
    algorithm: cao-stand-in
    untestable: That is our stand-in, since only the abstract of Cao et al. could be read.
  - {<<: *cao, says: Iterations of Cao et al. on Iris, where: Table 1,
     datasets: Iris, metric: iterations, published: 7}
  - {<<: *cao, says: Accuracy of Cao et al. on Seeds, where: Table 2,
     datasets: Seeds, metric: accuracy, published: 89.52%}
  - {<<: *cao, says: Iterations of Cao et al. on Seeds, where: Table 2,
     datasets: Seeds, metric: iterations, published: 8}
  - {<<: *cao, says: Accuracy of Cao et al. on Wine, where: Table 3,
     datasets: Wine, metric: accuracy, published: 70.22%}
  - {<<: *cao, says: Iterations of Cao et al. on Wine, where: Table 3,
     datasets: Wine, metric: iterations, published: 5}
