# peers: sklearn/folds onedal/inner; goal: 2x; tolerance: 0.005
dataset: wide.csv
preprocess: [zscore]
model: svm
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
