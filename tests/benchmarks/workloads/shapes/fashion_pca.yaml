# peers: sklearn/folds onedal/inner; goal: 2x; tolerance: 0.005
dataset: fashion_12k.csv
preprocess: [{type: pca, n_components: 20}]
model: logistic_regression
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
