"""Records scikit-learn's boosting on generated data: python boosting.py > boosting.txt

Each output line is a name followed by its values.
"""

from collections.abc import Iterable

import numpy as np
import sklearn
from sklearn import ensemble, tree


def print_values(name: str, values: Iterable[float]) -> None:
    print(name, *(f"{value:.10g}" for value in values))


def main() -> None:
    print("# scikit-learn", sklearn.__version__)
    rng = np.random.default_rng(0)
    # Fewer rows than bins, so that histograms are exact, and no duplicate values in a column.
    x = np.column_stack([rng.permutation(200) for _ in range(3)]).astype(float)
    noise = rng.normal(size=len(x))
    continuous_target = np.round(np.sin(x[:, 0] / 30) + x[:, 1] * x[:, 2] / 2e4 + 0.3 * noise, 3)
    targets = {
        "number": continuous_target,
        "two": np.digitize(continuous_target, [0.5]),
        "three": np.digitize(continuous_target, [0.0, 1.0]),
    }
    # Unequal weights prevent ties between splits.
    weights = np.round(rng.uniform(0.6, 1.4, len(x)), 4)
    missing_mask = rng.uniform(size=len(x)) < 0.25
    print_values("x", x.ravel())
    print_values("weights", weights)
    print_values("missing_mask", missing_mask)
    for name, y in targets.items():
        print_values(name, y)

    for name, learning_rate in (("two", 1.0), ("three", 0.5)):
        stump = tree.DecisionTreeClassifier(max_depth=1)
        adaboost = ensemble.AdaBoostClassifier(stump, n_estimators=40, learning_rate=learning_rate)
        adaboost.fit(x, targets[name], weights)
        print_values(f"adaboost_{name}_errors", adaboost.estimator_errors_)
        print_values(f"adaboost_{name}_alphas", adaboost.estimator_weights_)
        print_values(f"adaboost_{name}_classes", adaboost.predict(x))

    x[missing_mask, 1] = np.nan
    common_parameters = {"max_iter": 10, "max_leaf_nodes": 5, "l2_regularization": 1}
    regressor = ensemble.HistGradientBoostingRegressor(**common_parameters).fit(x, continuous_target)
    print_values("gradient_number", regressor.predict(x))
    for name in ("two", "three"):
        classifier = ensemble.HistGradientBoostingClassifier(**common_parameters).fit(x, targets[name])
        print_values(f"gradient_{name}", classifier.predict_proba(x)[:, 1])


if __name__ == "__main__":
    main()
