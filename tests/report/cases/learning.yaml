# Learning curves, with training scores beside them.
dataset: ../../../data/iris.csv
models: [naive_bayes, decision_tree]
evaluation: {type: learning_curve, folds: 3, fractions: [0.2, 0.5, 1]}
metrics: [accuracy, train_accuracy]
