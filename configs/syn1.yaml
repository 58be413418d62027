# Graph-pyramid clustering (Lü, Ma, Zhang, Li and Zhang 2018) with outliers: its Figures 4 to 6.
# Needs no download.
title: Graph-pyramid clustering with outliers (SYN1)
paper: pyramid
seeds: 1000

# The paper's points are lost. It describes 330 points in 2-D: three clusters and some outliers.
# The outliers have no class, so the scores are those of the other 300 points.
datasets:
  - name: SYN1
    blobs: {centers: [[0, 0], [8, 0], [4, 7]], sizes: [100, 100, 100], outliers: 30}
    draws: 30

algorithms: [kmeans++, pyramid]
control: pyramid
metrics: [accuracy, ari]

tables:
  - {name: syn1, title: "SYN1 over 30 draws of the data, with 1,000 runs of k-means++ on each"}

plots:
  - {name: figures4-6, title: Figures 4 to 6. The first draw of SYN1, truth: true, starts: true}

claims:
  - &right
    says: Right on SYN1 where k-means++ is wrong (read as a higher accuracy over many draws)
    where: Section 3.1, Figures 5 and 6
    metric: accuracy
    algorithm: pyramid
    is: higher
    against: kmeans++
  - <<: *right
    says: Right on SYN1 where k-means++ is wrong (read as a higher ARI over many draws)
    metric: ari
