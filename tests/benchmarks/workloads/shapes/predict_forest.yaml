# peers: onedal/inner; goal: 2x; tolerance: 0.005; times: predict
dataset: {path: clusters_1m_20k.csv, test: clusters_1m.csv, drop: [fold]}
model: random_forest
evaluation: test
metrics: [accuracy]
