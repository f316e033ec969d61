# peers: sklearn/folds onedal/inner; goal: 2x; tolerance: 0.001
dataset: rare.csv
preprocess: [zscore]
model: svm
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
