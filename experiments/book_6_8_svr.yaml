# Exercise 6.8: can support vector regression predict a melon's sugar content from its density?
# Compare the training and test errors with those of a baseline that predicts the mean.
dataset: {path: ../data/watermelon_3a.csv, target: 含糖率, features: [密度]}
preprocess: [zscore]
models:
  - {type: dummy, name: mean}
  - {type: svm, name: linear, kernel: linear, epsilon: 0.05}
  - {type: svm, name: gaussian, kernel: rbf, epsilon: 0.05}
evaluation: loo
metrics: [rmse, train_rmse]
