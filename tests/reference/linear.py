"""Records scikit-learn's linear models on the datasets in data/: python linear.py > linear.txt

Each output line is a name followed by its values. A model's values are the weights and then the
intercept of each decision function. Features are standardized unless the name contains "raw".
"""

from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from sklearn import (
    decomposition,
    discriminant_analysis,
    linear_model,
    preprocessing,
    svm,
)

DATA_DIRECTORY = Path(__file__).resolve().parents[2] / "data"


def read_dataset(name: str) -> tuple[Any, Any]:
    cells = np.loadtxt(DATA_DIRECTORY / f"{name}.csv", dtype=str, delimiter=",", skiprows=1)
    return cells[:, :-1].astype(float), cells[:, -1]


def encode_labels(labels: Any) -> Any:
    """Classes are numbered in the order of their first appearance."""
    classes = list(dict.fromkeys(labels))
    return np.array([classes.index(label) for label in labels])


def print_values(name: str, values: Any) -> None:
    print(name, *(f"{value:.10g}" for value in np.ravel(values)))


def print_coefficients(name: str, model: Any) -> None:
    print_values(name, np.column_stack([np.atleast_2d(model.coef_), np.atleast_1d(model.intercept_)]))


def record_classifiers(name: str) -> None:
    raw, labels = read_dataset(name)
    x, y = preprocessing.scale(raw), encode_labels(labels)
    logistic = linear_model.LogisticRegression(solver="newton-cholesky", tol=1e-13, max_iter=500)
    print_coefficients(f"logistic/{name}", logistic.fit(x, y))
    if y.max() == 1:
        print_coefficients(f"logistic/raw/{name}", logistic.fit(raw, y))
        # mean hinge + λ‖w‖² has the same minimum as ½‖w‖² + C Σ hinge with C = 1 / (2 λ n).
        svc = svm.SVC(kernel="linear", C=1 / (2 * 0.01 * len(y)), tol=1e-10)
        print_coefficients(f"svm/{name}", svc.fit(x, y))
    for shrinkage in (0, 0.3):
        lda = discriminant_analysis.LinearDiscriminantAnalysis("lsqr", shrinkage).fit(raw, y)
        print_values(f"lda/raw/{shrinkage}/{name}", lda.predict_proba(raw[::40]))


def main() -> None:
    print("# scikit-learn", sklearn.__version__)
    for name in ("iris", "wine", "wdbc", "sonar", "ionosphere", "vehicle"):
        record_classifiers(name)

    raw, strengths = read_dataset("concrete")
    y = strengths.astype(float)
    print_coefficients("least_squares/raw/concrete", linear_model.LinearRegression().fit(raw, y))
    print_coefficients("ridge/raw/concrete", linear_model.Ridge(alpha=50 * len(y)).fit(raw, y))

    raw, labels = read_dataset("wine")
    pca = decomposition.PCA(4, svd_solver="full").fit(raw)
    print_values("pca/raw/wine", pca.transform(raw[::40]))
    print_values("pca_shares/raw/wine", pca.explained_variance_ratio_)
    lda = discriminant_analysis.LinearDiscriminantAnalysis("eigen").fit(raw, encode_labels(labels))
    print_values("lda_step/raw/wine", np.abs((raw[::40] - raw.mean(axis=0)) @ lda.scalings_[:, :2]))


if __name__ == "__main__":
    main()
