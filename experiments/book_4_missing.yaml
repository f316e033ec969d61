# How does a tree handle a row with a missing value? (The book's section 4.4.2, on dataset 2.0α.)
#
# `fractional` sends it down every branch with a fraction of its weight, and gives figure 4.9, in which
# 纹理 gains 0.424. `best_side` sends its full weight down the branch with the highest gain.
dataset: ../data/watermelon_2a.csv
model:
  type: decision_tree
  criterion: entropy
  categorical_split: multiway
  missing: {sweep: [fractional, best_side]}
evaluation: train
save: [models]
