# Thirty models, some with long names, on three data sets.
datasets: [../../../data/iris.csv, ../../../data/wine.csv, ../../../data/watermelon_3.csv]
preprocess: [zscore]
models:
  - {type: knn, n_neighbors: {sweep: [1, 2, 3, 4, 5, 6, 7, 8]}}
  - type: svm
    name: a support vector machine with a name that goes on and on and on and on
    C: {sweep: [0.01, 1, 100]}
    gamma: {sweep: [0.001, 0.01, 0.1, 1]}
  - {type: decision_tree, name: 深度受到限制的决策树模型名字也很长很长, max_depth: {sweep: [1, 2, 3, 4]}}
  - logistic_regression
  - linear_svm
  - lda
  - naive_bayes
  - {type: bagging, n_estimators: 3}
  - dummy
evaluation: {type: kfold, folds: 3}
