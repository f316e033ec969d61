# What is P(good) for the first melon under naive Bayes, with and without Laplace smoothing?
# (Section 7.3 and exercise 7.3.) See row 1 of predictions.csv: 0.998692 and 0.996996.
dataset: {path: ../data/watermelon_3.csv, target: 好瓜}
model: {type: naive_bayes, alpha: {sweep: [0, 1]}}
evaluation: train
save: [predictions]
