# peers: sklearn/folds; goal: 2x; tolerance: 0.01
dataset: letter.csv
preprocess: [zscore]
model: {type: mlp, max_iter: 50}
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
