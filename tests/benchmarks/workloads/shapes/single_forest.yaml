# peers: onedal/inner; goal: 2x; tolerance: 0.005
dataset: {path: clusters_1m_100k.csv, test: clusters_1m_last_20k.csv, drop: [fold]}
model: random_forest
evaluation: test
metrics: [accuracy]
