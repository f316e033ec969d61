# peers: sklearn/folds; goal: 2x; tolerance: 0.005
dataset: ties.csv
model: decision_tree
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
