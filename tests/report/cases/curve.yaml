# One feature and a numeric target: fitted curves, bias and variance.
dataset: {path: ../../../data/watermelon_3a.csv, target: 含糖率, features: [密度]}
models:
  - linear_regression
  - decision_tree
evaluation: {type: bias_variance, repeats: 10}
