# Which attribute does ID3 test first on watermelon dataset 2.0, and why? (The book's section 4.2.1.)
#
# `melon show` on the file in the run's models/ directory prints figure 4.4 with each node's gains.
# At the root 纹理 has the highest gain, 0.381. The other two models use C4.5's and CART's criteria.
dataset: ../data/watermelon_2.csv
models:
  - {name: id3, type: decision_tree, criterion: entropy, categorical_split: multiway}
  - {name: c4.5, type: decision_tree, criterion: gain_ratio, categorical_split: multiway}
  - {name: cart, type: decision_tree}
evaluation: train
save: [models]
