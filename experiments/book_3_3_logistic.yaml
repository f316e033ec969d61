# Exercise 3.3: how well does logistic regression classify melons by density and sugar content?
# The book's model has no regularization, and is evaluated on its training rows.
dataset: ../data/watermelon_3a.csv
model: {type: logistic_regression, C: .inf}
evaluation: train
metrics: [accuracy, log_loss]
