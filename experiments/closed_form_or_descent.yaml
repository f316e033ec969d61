# Does gradient descent find the same line as the closed form, and in how many epochs?
dataset: ../data/concrete.csv
preprocess: [zscore]
models:
  - {type: linear_regression, name: closed_form}
  - {type: linear_regression, name: full_batch, solver: gd, check_every: 100, patience: 100}
  - type: linear_regression
    name: stochastic
    solver: sgd
    learning_rate: 0.05
    lr_decay: 0.98
    check_every: 100
    patience: 100
evaluation: {type: kfold, folds: 5}
metrics: [rmse, train_rmse, iterations]
