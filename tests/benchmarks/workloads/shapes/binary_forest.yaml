# peers: onedal/inner; goal: 2x; tolerance: 0.005
dataset: binary.csv
model: random_forest
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
