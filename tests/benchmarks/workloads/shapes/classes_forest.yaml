# peers: onedal/inner; goal: 2x; tolerance: 0.01
dataset: classes_100.csv
model: random_forest
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
