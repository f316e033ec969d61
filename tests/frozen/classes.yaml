dataset: melons.csv
models:
  - {type: adaboost, n_estimators: 5}
  - {type: bagging, n_estimators: 3, max_features: 0.5}
  - {type: decision_tree, categorical_split: multiway, missing: fractional}
  - dummy
  - {type: gradient_boosting, n_estimators: 5, min_samples_leaf: 2}
  - knn
  - lda
  - linear_svm
  - logistic_regression
  - {type: mlp, hidden: [4]}
  - {type: multiboost, n_estimators: 4}
  - naive_bayes
  - one_vs_rest
  - {type: random_forest, n_estimators: 5}
  - {type: svm, probability: true}
  - type: logistic_regression
    name: steps
    preprocess: [impute, one_hot, zscore, {type: pca, n_components: 3}, polynomial, minmax, lda]
