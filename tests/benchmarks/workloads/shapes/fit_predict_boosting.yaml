# peers: lightgbm/inner; goal: 2x; tolerance: 0.005; times: fit predict
dataset: {path: clusters_1m_100k.csv, test: clusters_1m.csv, drop: [fold]}
model: gradient_boosting
evaluation: test
metrics: [accuracy]
