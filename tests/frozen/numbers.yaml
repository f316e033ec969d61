dataset: {path: melons.csv, target: 含糖率}
models:
  - linear_regression
  - {type: bagging, name: bagging_numbers, n_estimators: 3}
  - {type: gradient_boosting, name: gradient_boosting_numbers, n_estimators: 5, min_samples_leaf: 2}
  - {type: knn, name: knn_numbers}
  - {type: mlp, name: mlp_numbers, hidden: [4]}
  - {type: random_forest, name: random_forest_numbers, n_estimators: 5}
  - {type: svm, name: svm_numbers, kernel: linear, epsilon: 0.01}
