# Two spirals are not linearly separable. How many hidden layers does a network need?
dataset: {path: ../data/two_spirals_train.txt, test: ../data/two_spirals_test.txt}
models:
  - logistic_regression
  - {type: mlp, name: one_layer, hidden: [32], max_iter: 2000}
  - {type: mlp, name: two_layers, hidden: [32, 32], max_iter: 2000}
metrics: [accuracy, train_accuracy, iterations]
