# How many more epochs does a smaller learning rate need, and does it reach a different solution?
dataset: ../data/concrete.csv
preprocess: [zscore]
model:
  type: linear_regression
  solver: gd
  learning_rate: {sweep: [0.001, 0.003, 0.01, 0.03, 0.1]}
  lr_decay: 1
  max_iter: 200000
  check_every: 100
  patience: 100
  log_every: 200
evaluation: holdout
metrics: [rmse, iterations]
