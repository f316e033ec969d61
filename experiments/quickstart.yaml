# Which model best classifies watermelons as good or bad, and does it beat the baseline?
# 编号 is only a row number, so melon excludes it; the six text columns are encoded automatically.
dataset: {path: ../data/watermelon_3.csv, target: 好瓜}
preprocess: [zscore]
models: [logistic_regression, svm, decision_tree, dummy]
evaluation: {type: kfold, folds: 5, repeats: 10}
metrics: [accuracy, auc]
