# peers: sklearn/folds; goal: 2x; tolerance: 0.01
dataset: categories.csv
preprocess: [zscore]
model: {type: mlp, max_iter: 20}
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
