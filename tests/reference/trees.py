"""Records scikit-learn's trees for tests/plugins/trees/reference_test.cpp.

Run it from the project's root: python tests/reference/trees.py > tests/reference/trees.json
"""

import json
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

# The file, whether its rows are weighted, whether it has missing values, and the parameters.
CASES: list[tuple[str, bool, bool, dict[str, Any]]] = [
    ("vehicle.csv", False, False, {"max_depth": 3}),
    ("vehicle.csv", True, False, {"criterion": "entropy", "min_samples_leaf": 15}),
    ("vehicle.csv", True, False, {"max_leaves": 12}),
    ("vehicle.csv", True, True, {"max_depth": 3, "min_samples_leaf": 10}),
    ("vehicle.csv", False, False, {"ccp_alpha": 0.012}),
    ("sonar.csv", True, False, {"criterion": "entropy", "max_depth": 2}),
    ("concrete.csv", False, False, {"min_samples_leaf": 20}),
    ("concrete.csv", True, False, {"max_leaves": 25}),
    ("concrete.csv", True, True, {"max_depth": 4, "min_samples_leaf": 5}),
    ("concrete.csv", False, False, {"ccp_alpha": 2.0}),
]


def record_case(file_name: str, is_weighted: bool, has_missing_values: bool, parameters: dict[str, Any]) -> dict[str, Any]:
    cells = np.loadtxt(f"data/{file_name}", str, delimiter=",", skiprows=1)
    x = cells[:, :-1].astype(float)
    rows, columns = np.indices(x.shape)
    if has_missing_values:
        x[(rows * 7 + columns * 3) % 11 == 0] = np.nan
    weights = 1.5 + np.sin(np.arange(len(x))) if is_weighted else None
    is_regression = file_name == "concrete.csv"
    labels = list(dict.fromkeys(cells[:, -1]))
    y = [float(cell) if is_regression else labels.index(cell) for cell in cells[:, -1]]

    estimator_class = DecisionTreeRegressor if is_regression else DecisionTreeClassifier
    sklearn_parameters = {name.replace("max_leaves", "max_leaf_nodes"): v for name, v in parameters.items()}
    trees = [estimator_class(random_state=seed, **sklearn_parameters).fit(x, y, weights) for seed in range(20)]
    outputs = [tree.predict(x) if is_regression else tree.predict_proba(x)[:, 0] for tree in trees]
    if not np.allclose(outputs, outputs[0]):
        raise ValueError(f"{file_name} has tied splits under {parameters}")
    # Two features may give the same partition, and then either one can get the importance.
    importances = np.array([tree.feature_importances_ for tree in trees]).round(10)
    if "ccp_alpha" in parameters:
        parameters = {"prune": "cost_complexity", **parameters}
    return {
        "file": file_name,
        "weighted": is_weighted,
        "has_missing_values": has_missing_values,
        "parameters": ", ".join(f"{name}: {value}" for name, value in parameters.items()),
        "leaves": int(trees[0].get_n_leaves()),
        "depth": trees[0].get_depth(),
        "min_importances": importances.min(axis=0).tolist(),
        "max_importances": importances.max(axis=0).tolist(),
        "every_20th": outputs[0][::20].round(10).tolist(),
        "sum_of_squares": float(outputs[0] @ outputs[0]),
    }


print("[" + ",\n".join(json.dumps(record_case(*case)) for case in CASES) + "]")
