# peers: sklearn/folds onedal/inner; goal: 2x; tolerance: 0.002
dataset: square.csv
preprocess: [zscore]
model: logistic_regression
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
