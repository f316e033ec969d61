"""Records scikit-learn's SVMs and nearest neighbors on the datasets in data/, as svm_knn.tsv.

Each model is fitted on the even rows (from 0) and predicts the odd ones. A line holds the file,
"zscore" or "raw", the model as melon writes it, the dual objective summed over the pairs of classes
(0 for knn), and the outputs: decision values for an SVM with two classes, else predictions, with
"nan" where a tie in distance makes the prediction ambiguous.
"""

import csv
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.pairwise import euclidean_distances, pairwise_kernels
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

SCRIPT_DIRECTORY = Path(__file__).parent
CLASSIFICATION_DATASETS = ["iris", "wine", "wdbc", "sonar", "ionosphere", "vehicle"]
CASES: list[tuple[str, str, str, dict[str, Any]]] = [
    *[(name, scaling, "svm", {}) for name in CLASSIFICATION_DATASETS for scaling in ("zscore", "raw")],
    *[(name, "zscore", "svm", {"kernel": "linear", "C": 10}) for name in CLASSIFICATION_DATASETS],
    ("wdbc", "raw", "svm", {"gamma": 0.001, "C": 10}),
    ("wdbc", "zscore", "svm", {"C": 100000}),
    ("wine", "raw", "svm", {"kernel": "poly", "degree": 2}),
    ("sonar", "zscore", "svm", {"kernel": "poly", "coef0": 1}),
    ("sonar", "zscore", "svm", {"kernel": "sigmoid", "gamma": 0.002, "coef0": -0.5}),
    ("ionosphere", "zscore", "svm", {"kernel": "laplace", "gamma": 0.2, "C": 5}),
    ("vehicle", "zscore", "svm", {"C": 100}),
    ("concrete", "zscore", "svm", {"C": 100, "epsilon": 1}),
    ("concrete", "raw", "svm", {}),
    ("concrete", "zscore", "svm", {"kernel": "linear", "C": 10}),
    *[(name, "zscore", "knn", {}) for name in [*CLASSIFICATION_DATASETS, "concrete"]],
    ("wdbc", "raw", "knn", {"n_neighbors": 1}),
    ("vehicle", "raw", "knn", {"n_neighbors": 20, "weights": "distance"}),
    ("concrete", "zscore", "knn", {"n_neighbors": 3, "weights": "distance"}),
]


def load_dataset(name: str, scaling: str) -> tuple[NDArray[Any], NDArray[Any]]:
    with (SCRIPT_DIRECTORY / f"../../data/{name}.csv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file))[1:]
    x = np.array([row[:-1] for row in rows], dtype=float)
    targets = [row[-1] for row in rows]
    classes = list(dict.fromkeys(targets))
    y = [classes.index(t) if name in CLASSIFICATION_DATASETS else float(t) for t in targets]
    return StandardScaler().fit_transform(x) if scaling == "zscore" else x, np.array(y)


def compute_kernel_matrix(x: NDArray[Any], options: dict[str, Any]) -> NDArray[Any]:
    settings = {"gamma": 1 / (x.shape[1] * x[::2].var()), "coef0": 0, "degree": 3} | options
    kernel = options.get("kernel", "rbf")
    if kernel == "laplace":
        return np.asarray(np.exp(-settings["gamma"] * euclidean_distances(x, x[::2])))
    return np.asarray(pairwise_kernels(x, x[::2], kernel, filter_params=True, **settings))


def compute_dual_objective(model: Any, kernel: NDArray[Any], y: NDArray[Any]) -> float:
    beta, support = model.fit(kernel, y).dual_coef_[0], model.support_
    if isinstance(model, SVR):
        linear_term = beta @ y[support] - model.epsilon * np.abs(beta).sum()
    else:
        linear_term = np.abs(beta).sum()
    return float(linear_term - beta @ kernel[np.ix_(support, support)] @ beta / 2)


def fit_svm(
    x: NDArray[Any], y: NDArray[Any], is_classification: bool, options: dict[str, Any]
) -> tuple[float, NDArray[Any]]:
    kernel = compute_kernel_matrix(x, options)
    train, test = kernel[::2], kernel[1::2]
    common_parameters = {"kernel": "precomputed", "C": options.get("C", 1), "tol": 1e-6}
    if not is_classification:
        model = SVR(epsilon=options.get("epsilon", 0.1), **common_parameters)
        return compute_dual_objective(model, train, y), model.predict(test)
    model = SVC(**common_parameters)
    pairs = [np.isin(y, pair) for pair in combinations(np.unique(y), 2)]
    objective = sum(compute_dual_objective(model, train[np.ix_(rows, rows)], y[rows]) for rows in pairs)
    model.fit(train, y)
    return objective, model.decision_function(test) if len(pairs) == 1 else model.predict(test)


def fit_knn(
    x: NDArray[Any], y: NDArray[Any], is_classification: bool, options: dict[str, Any]
) -> tuple[float, NDArray[Any]]:
    estimator_class = KNeighborsClassifier if is_classification else KNeighborsRegressor
    model = estimator_class(algorithm="kd_tree", **options).fit(x[::2], y)
    distances, _ = model.kneighbors(x[1::2], model.n_neighbors + 1)
    is_tied = distances[:, -1] - distances[:, -2] < 1e-9
    return 0, np.where(is_tied, np.nan, model.predict(x[1::2]))


def main() -> None:
    with (SCRIPT_DIRECTORY / "svm_knn.tsv").open("w", encoding="utf-8") as output_file:
        for name, scaling, model_type, options in CASES:
            x, y = load_dataset(name, scaling)
            fit = fit_svm if model_type == "svm" else fit_knn
            objective, outputs = fit(x, y[::2], name in CLASSIFICATION_DATASETS, options)
            model = ", ".join(
                f"{key}: {value}" for key, value in ({"type": model_type} | options).items()
            )
            values = " ".join(f"{value:.6g}" for value in outputs)
            print(f"{name}.csv\t{scaling}\t{{{model}}}\t{objective:.10g}\t{values}", file=output_file)


if __name__ == "__main__":
    main()
