# Where does a tree split a continuous attribute? (The book's section 4.4.1, on dataset 3.0.)
#
# `melon show` on the saved model prints figure 4.8. At the root 密度 would gain 0.262 at 0.3815 and
# 含糖率 0.349 at 0.126, so 纹理 is still selected.
dataset: ../data/watermelon_3.csv
model: {type: decision_tree, criterion: entropy, categorical_split: multiway}
evaluation: train
save: [models]
