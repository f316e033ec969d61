# Which baselines must a new classifier outperform? Add yours to the list.
datasets: [../data/ionosphere.csv, ../data/vehicle.csv, ../data/votes.csv]
preprocess: [zscore]
models: [dummy, naive_bayes, knn, logistic_regression, svm, random_forest, gradient_boosting]
evaluation: {type: kfold, folds: 10}
metrics: [accuracy, auc]
compare_to: gradient_boosting
