# peers: sklearn/folds; goal: 2x; tolerance: 0.001
dataset: categories.csv
preprocess: [zscore]
model: logistic_regression
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
