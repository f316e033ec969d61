# The experiment as melon ran it, with every default that applies.
name: run
seed: 0
datasets:
  - {name: melons, path: ../melons.csv, target: 好瓜, task: classification, positive: 是, drop: [编号], format: delimited, separator: ",", header: true}
preprocess: []
models:
  - name: naive_bayes
    type: naive_bayes
    alpha: 1
    var_smoothing: 1e-09
    class_weight: none
  - name: adaboost
    type: adaboost
    n_estimators: {tune: [1, 3]}
    base: {type: decision_tree, criterion: gini, max_depth: 1, max_leaves: none, min_samples_leaf: 1, min_gain: 0, max_features: all, max_bins: none, categorical_split: binary, missing: best_side, prune: none, class_weight: none}
    learning_rate: 1
    class_weight: none
evaluation: {type: kfold, folds: 2, repeats: 1, stratify: true}
tuning:
  folds: 2
  metric: accuracy
metrics: [accuracy]
save: [predictions, stages]
time_limit: none
