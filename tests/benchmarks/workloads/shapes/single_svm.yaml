# peers: onedal/inner; goal: 2x; tolerance: 0.001
dataset: {path: clusters_1m_20k.csv, test: clusters_1m_last_20k.csv, drop: [fold]}
preprocess: [zscore]
model: svm
evaluation: test
metrics: [accuracy]
