# Reaches the parallel loops of the reader, the scheduler, tuning, members and every plugin.
datasets: [../../data/spambase.csv.gz, ../../data/vehicle.csv, ../../data/votes.csv]
preprocess: [zscore]
models:
  - {type: adaboost, n_estimators: 3}
  - {type: bagging, n_estimators: 4, base: {type: lda, preprocess: [minmax, {type: pca, n_components: 3}]}}
  - {type: decision_tree, max_depth: {tune: [2, 6]}}
  - {type: gradient_boosting, n_estimators: 3}
  - {type: knn, preprocess: [{type: pca, n_components: {sweep: [2, 12]}}]}
  - linear_svm
  - logistic_regression
  - {type: mlp, max_iter: 2}
  - naive_bayes
  - {type: random_forest, n_estimators: 8}
  - {type: svm, C: {tune: [1, 2]}}
evaluation: {type: kfold, folds: 2}
tuning: {folds: 2}
save: [predictions, models]
