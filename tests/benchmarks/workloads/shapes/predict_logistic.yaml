# peers: sklearn/inner; goal: 2x; tolerance: 0.001; times: predict
dataset: {path: clusters_1m_100k.csv, test: clusters_1m.csv, drop: [fold]}
preprocess: [zscore]
model: logistic_regression
evaluation: test
metrics: [accuracy]
