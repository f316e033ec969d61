# peers: sklearn/folds onedal/inner; goal: 2x; tolerance: 0.05
dataset: wide.csv
model: random_forest
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
