dataset: {path: ../melons.csv, target: 含糖率}
model: {type: sdk_1, base: {type: decision_tree, max_depth: 2}}
evaluation: {type: kfold, folds: 2}
metrics: [rmse, iterations]
save: [stages]
