# peers: lightgbm/folds; goal: 2x; tolerance: 0.005
dataset: friedman_50k.csv
model: gradient_boosting
evaluation: {type: predefined, column: fold}
metrics: [r2]
