# As a polynomial's degree grows, when does the increase in variance exceed the decrease in bias?
dataset: ../data/sine.csv
preprocess: [zscore, {type: polynomial, degree: {sweep: [1, 2, 3, 5, 7, 9, 12]}}]
model: linear_regression
evaluation: bias_variance
