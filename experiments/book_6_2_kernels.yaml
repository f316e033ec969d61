# Exercise 6.2: on watermelon 3.0α, how do the support vectors of a linear and a Gaussian kernel
# differ? The data is not linearly separable, so the linear SVM makes errors for any C.
dataset: {path: ../data/watermelon_3a.csv, target: 好瓜}
preprocess: [zscore]
models:
  - {type: svm, name: linear, kernel: linear, C: 100}
  - {type: svm, name: gaussian, kernel: rbf, C: 100}
evaluation: train
save: [models]
