# peers: onedal/inner; goal: 2x; tolerance: 0.002
dataset: classes_100.csv
preprocess: [zscore]
model: knn
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
