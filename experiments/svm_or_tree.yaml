# Exercise 6.3: on UCI data, do SVMs with a linear and a Gaussian kernel beat a C4.5 tree and
# a neural network? comparison.csv shows which differences are statistically significant.
datasets: [../data/sonar.csv, ../data/wdbc.csv, ../data/vehicle.csv]
preprocess: [zscore]
models:
  - {type: svm, name: linear_kernel, kernel: linear}
  - {type: svm, name: gaussian_kernel, kernel: rbf, C: 10}
  - {type: decision_tree, name: tree, criterion: gain_ratio}
  - {type: mlp, name: network, hidden: [20], max_iter: 2000}
evaluation: {type: kfold, folds: 10}
