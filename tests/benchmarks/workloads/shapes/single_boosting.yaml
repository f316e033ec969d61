# peers: lightgbm/inner xgboost/inner; goal: 2x; tolerance: 0.005
dataset: {path: clusters_1m_100k.csv, test: clusters_1m_last_20k.csv, drop: [fold]}
model: gradient_boosting
evaluation: test
metrics: [accuracy]
