# Do 10-fold cross-validation and leave-one-out estimate the same error? (Exercise 3.4)
# This is 10-fold. For leave-one-out, run it again with: --set evaluation=loo --out runs/loo
datasets: [../data/iris.csv, ../data/wdbc.csv]
preprocess: [zscore]
model: logistic_regression
evaluation: {type: kfold, folds: 10}
metrics: [error]
