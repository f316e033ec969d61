# peers: sklearn/folds onedal/inner; goal: 2x; tolerance: 0.001
dataset: friedman_16k.csv
preprocess: [zscore]
model: {type: svm, C: 10}
evaluation: {type: predefined, column: fold}
metrics: [r2]
