datasets:
  - {path: melons.csv, name: a}
  - {path: melons.csv, name: b, features: [密度, 含糖率]}
  - {path: melons.csv, name: c, features: [纹理, 密度]}
  - {path: melons.csv, name: d, features: [密度]}
  - {path: melons.csv, name: e, features: [含糖率]}
  - {path: melons.csv, name: f, features: [纹理]}
models: [lda, dummy, {type: adaboost, n_estimators: {tune: [1, 3]}}]
evaluation: {type: kfold, folds: 2}
tuning: {folds: 2}
