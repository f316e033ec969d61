# peers: sklearn/folds onedal/inner; goal: 2x; tolerance: 0.005
dataset: ties.csv
model: knn
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
