# Would more training rows help? They would if the test accuracy is still increasing.
dataset: ../data/vehicle.csv
preprocess: [zscore]
models: [lda, {type: svm, C: 10}]
evaluation: {type: learning_curve, folds: 5, fractions: [0.1, 0.2, 0.4, 0.7, 1]}
metrics: [accuracy, train_accuracy]
