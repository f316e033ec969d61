# peers: onedal/inner; goal: 2x; tolerance: 0.001
dataset: square.csv
preprocess: [zscore]
model: svm
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
