# Does pruning improve a tree's accuracy on unseen data? (The book's section 4.3.)
#
# 脐部 and 色泽 have equal gain at the root, and a tie goes to the earlier column. With 脐部 first, as
# in the book, the trees classify 3, 5 and 5 of the 7 validation rows correctly; in the
# file's order, 2, 4 and 4.
datasets:
  - name: book_order
    path: ../data/watermelon_2.csv
    features: [脐部, 色泽, 根蒂, 敲声, 纹理, 触感]
    validation: {rows: [4, 5, 8, 9, 11, 12, 13]}
  - name: file_order
    path: ../data/watermelon_2.csv
    validation: {rows: [4, 5, 8, 9, 11, 12, 13]}
model:
  type: decision_tree
  criterion: entropy
  categorical_split: multiway
  prune: {sweep: [none, pre, post]}
evaluation: validation
save: [models]
