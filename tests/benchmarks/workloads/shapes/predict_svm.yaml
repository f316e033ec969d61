# peers: onedal/inner; goal: 2x; tolerance: 0.001; times: predict
dataset: {path: clusters_1m_3k.csv, test: clusters_1m.csv, drop: [fold]}
preprocess: [zscore]
model: svm
evaluation: test
metrics: [accuracy]
