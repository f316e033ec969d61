# Does bagging lower a tree's bias, or its variance?
dataset: ../data/concrete.csv
models: [decision_tree, {type: bagging, n_estimators: 30}]
evaluation: {type: bias_variance, repeats: 50}
