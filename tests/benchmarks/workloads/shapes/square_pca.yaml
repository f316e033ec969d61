# peers: sklearn/folds sklearn/inner; goal: 2x; tolerance: 0.005
dataset: square.csv
preprocess: [{type: pca, n_components: 10}]
model: logistic_regression
evaluation: {type: predefined, column: fold}
metrics: [accuracy]
