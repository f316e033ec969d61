# Does choosing C between 0.01 and 100 beat the default of 1?
# C is chosen inside each training split, without the test rows. tuning.csv lists the chosen values.
dataset: ../data/vehicle.csv
preprocess: [zscore]
models:
  - {type: svm, name: default}
  - type: svm
    name: tuned
    C: {tune: {from: 0.01, to: 100, steps: 5, scale: log}}
evaluation: {type: kfold, folds: 10}
