# peers: lightgbm/folds; goal: 2x; tolerance: 0.005
dataset: words.csv
model: gradient_boosting
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
