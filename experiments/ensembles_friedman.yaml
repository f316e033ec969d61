# Over several datasets, do bagging, AdaBoost and MultiBoost rank above their base tree?
# comparison.csv contains the Friedman test, and the report draws the critical difference diagram.
datasets:
  - ../data/ionosphere.csv
  - ../data/iris.csv
  - ../data/sonar.csv
  - ../data/vehicle.csv
  - ../data/votes.csv
  - ../data/wdbc.csv
  - ../data/wine.csv
models:
  - {type: decision_tree, max_depth: 3}
  - {type: bagging, n_estimators: 50, base: {type: decision_tree, max_depth: 3}}
  - {type: adaboost, n_estimators: 50, base: {type: decision_tree, max_depth: 3}}
  - {type: multiboost, n_estimators: 50, base: {type: decision_tree, max_depth: 3}}
evaluation: {type: kfold, folds: 10}
