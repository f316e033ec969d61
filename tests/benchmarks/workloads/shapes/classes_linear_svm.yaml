# peers: sklearn/folds; goal: 2x; tolerance: 0.002
dataset: classes_100.csv
preprocess: [zscore]
model: linear_svm
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
