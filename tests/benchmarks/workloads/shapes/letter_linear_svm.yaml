# peers: sklearn/folds; goal: 2x; tolerance: 0.002
dataset: letter.csv
preprocess: [zscore]
model: linear_svm
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
