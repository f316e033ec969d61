# peers: sklearn/inner; goal: 2x; tolerance: 0.002
dataset: square.csv
preprocess: [zscore]
model: knn
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
