# peers: sklearn/folds; goal: 2x; tolerance: 0.005
dataset: friedman_50k.csv
model: decision_tree
evaluation: {type: predefined, column: fold}
metrics: [r2]
