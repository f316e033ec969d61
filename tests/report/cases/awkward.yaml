# Names with characters that are special in HTML, gnuplot, Graphviz, LaTeX, a shell or a file system.
dataset: {path: awkward.csv, name: "../../<script>数据"}
models:
  - {type: decision_tree, name: "../../../<script>alert('tree')</script>"}
  - {type: logistic_regression, name: "'`touch ran` $(touch ran) 100%_\\"}
  - {type: svm, name: "=\"a\"\n&#x]]> | [b] *c* ^~{"}
evaluation: {type: kfold, folds: 3}
