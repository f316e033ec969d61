# Two features with Chinese names: regions, support vectors, a direction, a tree and weights.
dataset: {path: ../../../data/watermelon_3a.csv}
preprocess: [zscore]
models:
  - lda
  - {type: svm, name: 支持向量机, C: {tune: [1, 10, 100]}, gamma: {tune: [0.1, 1]}}
  - decision_tree
  - {type: adaboost, n_estimators: 11}
  - {type: linear_svm, solver: gd, check_every: 100, patience: 100}
evaluation: {type: kfold, folds: 4}
tuning: {folds: 3}
save: [stages]
