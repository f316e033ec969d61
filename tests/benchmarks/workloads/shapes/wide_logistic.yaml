# peers: sklearn/folds onedal/inner; goal: 2x; tolerance: 0.01
dataset: wide.csv
preprocess: [zscore]
model: logistic_regression
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
