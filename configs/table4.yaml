# PIFKM+− (Li, Li and Zhang 2020) on UCI data: its Tables 1, 4 and 5 and Figures 12 to 14.
title: PIFKM+− on real data
paper: pifkm
seeds: 30

datasets:
  - {name: Letter, use: letter}
  - {name: Wholesale, use: wholesale}
  - {name: MFCCs, use: mfccs}
  # For its figures the paper reduces the data to three dimensions first, and then clusters.
  - {name: Letter 3-D, use: letter, pca: 3}
  - {name: Wholesale 3-D, use: wholesale, pca: 3}
  - {name: MFCCs 3-D, use: mfccs, pca: 3}

algorithms: [kmeans, kmeans++, pifkm]
control: pifkm

tables:
  - name: table1
    title: Table 1. The real data sets
    kind: datasets
    datasets: &real [Letter, Wholesale, MFCCs]
  - name: table4
    title: Table 4. Cost and time on real data
    datasets: *real
    metrics: [cost, time]
    baselines: [kmeans, kmeans++]
  - name: table5
    title: Table 5. Calinski–Harabasz index on real data
    datasets: *real
    metrics: ch
    baselines: [kmeans, kmeans++]

style: {width: page}
plots:
  - {name: figure12, title: Figure 12. Letter, datasets: Letter 3-D, dimensions: 3}
  - {name: figure13, title: Figure 13. Wholesale, datasets: Wholesale 3-D, dimensions: 3}
  - {name: figure14, title: Figure 14. MFCCs, datasets: MFCCs 3-D, dimensions: 3}

claims:
  - &table4
    says: On real data, 0.94 times the cost of k-means on average
    where: Section 4.2, Table 4
    datasets: *real
    metric: cost
    algorithm: pifkm
    against: kmeans
    published: 0.94
  - <<: *table4
    says: On real data, 0.96 times the cost of k-means++ on average
    against: kmeans++
    published: 0.96
  - <<: *table4
    says: On real data, 1.35 times the time of k-means on average
    metric: time
    published: 1.35
  - <<: *table4
    says: On real data, 1.07 times the time of k-means++ on average
    metric: time
    against: kmeans++
    published: 1.07

  # "CH on Letter and MFCCs rises by 12.5% and 9% over k-means and k-means++" has two readings.
  - &table5
    says: CH 12.5% above that of k-means on Letter and MFCCs (read per baseline)
    where: Section 4.2, Table 5
    datasets: [Letter, MFCCs]
    metric: ch
    algorithm: pifkm
    against: kmeans
    published: 1.125
  - <<: *table5
    says: CH 9% above that of k-means++ on Letter and MFCCs (read per baseline)
    against: kmeans++
    published: 1.09
  - <<: *table5
    says: CH 12.5% above that of the baselines on Letter (read per data set)
    datasets: Letter
    against: [kmeans, kmeans++]
  - <<: *table5
    says: CH 9% above that of the baselines on MFCCs (read per data set)
    datasets: MFCCs
    against: [kmeans, kmeans++]
    published: 1.09

  - says: Clustering after a 3-D PCA is slightly better than after a 2-D one
    where: Section 4.2
    untestable: The paper names no measure, and costs in different spaces do not compare.
