# How many stumps does AdaBoost need to classify all 17 melons correctly? (Figure 8.4 and exercise 8.3)
# The report draws each ensemble's boundary. For unpruned trees, add: --set model.base=decision_tree
# The first unpruned tree has no training error, so boosting stops after one round.
dataset: {path: ../data/watermelon_3a.csv, target: 好瓜}
model: {type: adaboost, n_estimators: {sweep: [1, 3, 5, 11]}}
evaluation: train
