# peers: sklearn/folds; goal: 2x; tolerance: 0.001
dataset: classes_100.csv
preprocess: [zscore]
model: svm
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
