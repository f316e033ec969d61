# Exercise 3.5: which projection direction best separates the good and the bad melons?
# The report draws that direction and the decision boundary.
dataset: ../data/watermelon_3a.csv
model: lda
evaluation: train
metrics: [accuracy]
