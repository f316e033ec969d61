dataset: melons.csv
models: [naive_bayes, {type: adaboost, n_estimators: {tune: [1, 3]}}]
evaluation: {type: kfold, folds: 2}
tuning: {folds: 2}
save: [predictions, stages]
