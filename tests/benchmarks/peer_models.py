"""The peer libraries' counterparts of melon's plugins, configured to do the same work."""

import importlib
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sklearn import (compose, discriminant_analysis, dummy, ensemble, impute, linear_model, model_selection,
                     naive_bayes, neighbors, neural_network, pipeline, preprocessing, svm, tree)

SUPPORTED_MODELS = {
    "onedal": {"svm", "random_forest", "logistic_regression", "linear_regression", "knn"},
    "lightgbm": {"gradient_boosting"},
    "xgboost": {"gradient_boosting"},
}
NATIVE_MISSING_AND_CATEGORICAL_MODELS = {"decision_tree", "random_forest", "bagging", "gradient_boosting", "dummy"}


class Table(NamedTuple):
    x: np.ndarray  # categories are stored as integer codes
    y: np.ndarray  # floats for regression, else class codes
    categorical_indices: list[int]
    has_missing_values: bool


def to_table(features: pl.DataFrame, target: pl.Series) -> Table:
    categorical_indices = [j for j, dtype in enumerate(features.dtypes) if dtype == pl.String]
    x = features.with_columns(pl.col(pl.String).rank("dense") - 1).cast(pl.Float64).to_numpy()
    y = target.to_numpy() if target.dtype.is_float() else target.rank("dense").to_numpy().astype(int) - 1
    return Table(x, y, categorical_indices, any(features.null_count().row(0)))


class Peer:
    """`engine` is sklearn, onedal, lightgbm or xgboost. The constructor imports it before timing starts."""

    def __init__(self, engine: str, thread_count: int) -> None:
        self.engine = engine
        self.thread_count = thread_count
        self.forests, self.linear, self.neighbors, self.svm = ensemble, linear_model, neighbors, svm
        self.decomposition = importlib.import_module(f"sklearn{'ex' if engine == 'onedal' else ''}.decomposition")
        if engine == "onedal":
            self.forests, self.linear, self.neighbors, self.svm = (
                importlib.import_module(f"sklearnex.{name}") for name in ("ensemble", "linear_model", "neighbors", "svm"))
        elif engine != "sklearn":
            self.booster = importlib.import_module(engine)

    def make_booster(self, class_suffix: str, round_count: int, categorical_indices: list[int]) -> Any:
        if self.engine == "lightgbm":
            return getattr(self.booster, f"LGBM{class_suffix}")(
                n_estimators=round_count, reg_lambda=1, n_jobs=self.thread_count, verbose=-1,
                **({"categorical_column": categorical_indices} if categorical_indices else {}))
        if self.engine == "xgboost":
            return getattr(self.booster, f"XGB{class_suffix}")(
                n_estimators=round_count, learning_rate=0.1, max_leaves=31, max_depth=0, grow_policy="lossguide",
                n_jobs=self.thread_count)
        return getattr(ensemble, f"HistGradientBoosting{class_suffix}")(
            max_iter=round_count, l2_regularization=1, early_stopping=False, categorical_features=categorical_indices or None)

    def make_estimator(self, model_type: str, parameters: dict[str, Any], table: Table, row_count: int) -> Any:
        class_suffix = "Regressor" if table.y.dtype.kind == "f" else "Classifier"
        match model_type:
            case "dummy":
                return getattr(dummy, f"Dummy{class_suffix}")()
            case "linear_regression":
                return self.linear.LinearRegression()
            case "logistic_regression":
                return self.linear.LogisticRegression(max_iter=1000, **parameters)
            case "linear_svm":
                return svm.LinearSVC(loss="hinge", C=1 / (2 * parameters.get("reg_lambda", 0.001) * row_count))
            case "lda":
                return discriminant_analysis.LinearDiscriminantAnalysis(
                    solver="lsqr" if table.x.shape[1] < row_count else "svd")
            case "svm":
                return (self.svm.SVR if class_suffix == "Regressor" else self.svm.SVC)(cache_size=1000, **parameters)
            case "decision_tree":
                return getattr(tree, f"DecisionTree{class_suffix}")(**parameters)
            case "adaboost":
                return ensemble.AdaBoostClassifier(**parameters)
            case "bagging":
                return getattr(ensemble, f"Bagging{class_suffix}")(n_jobs=self.thread_count, **parameters)
            case "random_forest":
                defaults = {"max_features": 1 / 3} if class_suffix == "Regressor" else {}
                return getattr(self.forests, f"RandomForest{class_suffix}")(n_jobs=self.thread_count, **(defaults | parameters))
            case "knn":
                return getattr(self.neighbors, f"KNeighbors{class_suffix}")(n_jobs=self.thread_count, **parameters)
            case "naive_bayes":
                return naive_bayes.GaussianNB()
            case "mlp":
                layers = parameters.pop("hidden", [100])
                return getattr(neural_network, f"MLP{class_suffix}")(hidden_layer_sizes=layers, **parameters)
            case "gradient_boosting":
                return self.make_booster(class_suffix, parameters.get("n_estimators", 100), table.categorical_indices)
        raise ValueError(f"no peer for {model_type}")

    def make_pipeline(self, spec: dict[str, Any], use_zscore: bool, table: Table, row_count: int) -> Any:
        """Returns the pipeline for the model `spec`, to be fitted on `row_count` rows."""
        parameters = {k: v for k, v in spec.items() if k not in ("type", "name")}
        grid = {f"model__{k}": parameters.pop(k)["tune"] for k in list(parameters) if isinstance(parameters[k], dict)}
        has_native_support = spec["type"] in NATIVE_MISSING_AND_CATEGORICAL_MODELS and self.engine != "onedal"
        steps: list[tuple[str, Any]] = [("zscore", preprocessing.StandardScaler())] if use_zscore else []
        if table.has_missing_values and not has_native_support:
            steps.append(("impute", impute.SimpleImputer()))
        if table.categorical_indices and not has_native_support:
            categorical_steps = [impute.SimpleImputer(strategy="most_frequent")]
            if spec["type"] not in NATIVE_MISSING_AND_CATEGORICAL_MODELS:
                categorical_steps.append(preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False))
            steps = [("columns", compose.make_column_transformer(
                (pipeline.make_pipeline(*categorical_steps), table.categorical_indices),
                remainder=pipeline.Pipeline(steps) if steps else "passthrough"))]
        model = pipeline.Pipeline([*steps, ("model", self.make_estimator(spec["type"], parameters, table, row_count))])
        if grid:
            return model_selection.GridSearchCV(model, grid, cv=model_selection.StratifiedKFold(5, shuffle=True))
        return model
