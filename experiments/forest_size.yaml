# How many trees does a random forest need, and does it beat plain bagging? (The book's figure 8.7.)
#
# The report draws the training and test error after each tree. With `max_features: all` every node
# considers every feature, which is equivalent to bagging.
dataset: ../data/sonar.csv
models:
  - {name: forest, type: random_forest, n_estimators: 200}
  - {name: bagged_trees, type: random_forest, n_estimators: 200, max_features: all}
  - decision_tree
evaluation: {type: kfold, folds: 10, repeats: 3}
save: [stages]
