# How does a linear SVM's loss decrease under gradient descent, and when does it stop early?
# For data that is not linearly separable, try two_spirals; for three classes, three_blobs
# without sign_labels.
dataset: {path: ../data/two_blobs_train.txt, test: ../data/two_blobs_test.txt}
preprocess: [zscore, sign_labels]
model: {type: linear_svm, solver: gd}
metrics: [accuracy, train_accuracy]
