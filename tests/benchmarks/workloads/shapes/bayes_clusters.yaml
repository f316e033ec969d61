# peers: sklearn/folds; goal: 2x; tolerance: 0.001
dataset: clusters_200k.csv
model: naive_bayes
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
