# Does AdaBoost's test error keep decreasing once its training error is 0?
# curves.csv and the report show both errors after each round.
dataset: ../data/sonar.csv
model: {type: adaboost, n_estimators: 300}
evaluation: {type: kfold, folds: 10}
metrics: [error, train_error]
save: [stages]
