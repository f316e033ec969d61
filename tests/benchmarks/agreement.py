"""Prints the agreement table: melon against scikit-learn on the same folds, for every learner
that both implement and every bundled dataset. Usage: agreement.py MELON

A cell is melon's mean accuracy (or R²) in percent, with the difference from scikit-learn in parentheses.
Randomized learners are averaged over several seeds on scikit-learn's side.
"""

import multiprocessing
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import polars as pl
import yaml
from peer_models import Peer, Table, to_table
from threadpoolctl import threadpool_limits

DATA_DIRECTORY = Path(__file__).resolve().parents[2] / "data"
DATASET_FILES = ["iris.csv", "wine.csv", "wdbc.csv", "sonar.csv", "ionosphere.csv", "vehicle.csv", "votes.csv",
                 "watermelon_3.csv", "spambase.csv.gz", "letter.csv.gz", "concrete.csv"]
COMMON_LEARNERS = ["dummy", "svm", "knn", "decision_tree", "bagging", "random_forest", "gradient_boosting", "mlp"]
CLASSIFIERS = ["logistic_regression", "linear_svm", "lda", "naive_bayes", "adaboost"]
REGRESSORS = ["linear_regression"]
RANDOMIZED_LEARNERS = {"decision_tree", "bagging", "random_forest", "mlp"}
LARGE_DATASET_MIN_ROW_COUNT = 2000  # large datasets use three folds and one seed


def run_melon(path: Path, learners: list[str], metric: str, fold_count: int) -> tuple[dict[str, float], list[np.ndarray]]:
    """Returns each learner's mean `metric` and each fold's test row indices."""
    experiment = {"dataset": str(path), "preprocess": ["zscore"], "models": learners, "metrics": [metric],
                  "evaluation": {"type": "kfold", "folds": fold_count}, "save": ["predictions"]}
    with tempfile.TemporaryDirectory() as directory:
        experiment_path, output_directory = Path(directory) / "agreement.yaml", Path(directory) / "out"
        experiment_path.write_text(yaml.safe_dump(experiment))
        subprocess.run([sys.argv[1], "run", experiment_path, "--out", output_directory, "--quiet", "--no-report"], check=True,
                       stdout=subprocess.DEVNULL)
        means = dict(pl.read_csv(output_directory / "summary.csv").select("model", "mean").iter_rows())
        rows = pl.read_csv(output_directory / "predictions.csv", infer_schema_length=None).filter(model="dummy")
    return means, [rows.filter(fold=fold + 1)["row"].to_numpy() - 1 for fold in range(fold_count)]


def compute_peer_score(learner: str, table: Table, test_rows: np.ndarray, seed: int) -> float:
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    np.random.seed(seed)
    training_rows = np.setdiff1d(np.arange(len(table.y)), test_rows)
    # gradient_boosting needs unscaled category codes.
    use_zscore = not table.categorical_indices or learner != "gradient_boosting"
    model = Peer("sklearn", 1).make_pipeline({"type": learner}, use_zscore, table, len(training_rows))
    return float(model.fit(table.x[training_rows], table.y[training_rows]).score(table.x[test_rows], table.y[test_rows]))


def compute_agreement_column(name: str) -> dict[str, str]:
    frame = pl.read_csv(DATA_DIRECTORY / name, infer_schema_length=None).drop("编号", strict=False)
    table = to_table(frame.drop(frame.columns[-1]), frame[frame.columns[-1]])
    is_regression, is_small = table.y.dtype.kind == "f", len(frame) < LARGE_DATASET_MIN_ROW_COUNT
    learners = COMMON_LEARNERS + (REGRESSORS if is_regression else CLASSIFIERS)
    metric = "r2" if is_regression else "accuracy"
    means, test_rows_by_fold = run_melon(DATA_DIRECTORY / name, learners, metric, 10 if is_small else 3)
    cells = {}
    with multiprocessing.get_context("fork").Pool() as pool:
        for learner in learners:
            seeds = range(3 if is_small and learner in RANDOMIZED_LEARNERS else 1)
            tasks = [(learner, table, test_rows, seed) for test_rows in test_rows_by_fold for seed in seeds]
            peer_mean = np.mean(pool.starmap(compute_peer_score, tasks))
            cells[learner] = f"{100 * means[learner]:.1f} ({round(100 * (means[learner] - peer_mean), 1) + 0.0:+.1f})"
    return cells


def main() -> None:
    columns = {name.split(".")[0]: compute_agreement_column(name) for name in DATASET_FILES}
    print("| | " + " | ".join(columns) + " |\n|---|" + "--:|" * len(columns))
    for learner in COMMON_LEARNERS + CLASSIFIERS + REGRESSORS:
        print(f"| `{learner}` | " + " | ".join(cells.get(learner, "") for cells in columns.values()) + " |")


if __name__ == "__main__":
    main()
