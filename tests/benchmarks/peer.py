"""Runs a workload in a peer library: peer.py ENGINE/MODE EXPERIMENT.yaml [fit] [predict]

ENGINE is sklearn, onedal, lightgbm or xgboost. MODE is `folds` (one process per core, each fitting on
one thread) or `inner` (one fit at a time on all cores). With `predict`, it writes predictions for
the dataset's test file as `melon predict` does, and the fit is timed only with `fit`.
Prints one line of JSON. Timing starts after the imports, and Polars reads and writes the files, which is
the peer's fastest setup. Only the subset of the experiment format that the workloads use is supported.
"""

import json
import multiprocessing
import os
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import yaml
from peer_models import SUPPORTED_MODELS, Peer, Table, to_table
from sklearn import metrics
from threadpoolctl import threadpool_limits

ENGINE, MODE = sys.argv[1].split("/")
EXPERIMENT_PATH = Path(sys.argv[2])
TIMED_COMMANDS = sys.argv[3:]
CORE_COUNT = len(os.sched_getaffinity(0))
THREAD_COUNT = CORE_COUNT if MODE == "inner" else 1
EXIT_NOT_IMPLEMENTED = 3


def get_entries(key: str, shorthand_key: str) -> list[dict[str, Any]]:
    entries = experiment.get(key + "s") or [experiment[key]]
    return [{shorthand_key: entry} if isinstance(entry, str) else entry for entry in entries]


def read_frame(name: str) -> pl.DataFrame:
    path = EXPERIMENT_PATH.parent / name
    return pl.read_csv(path, infer_schema_length=10_000 if path.stat().st_size < 3e6 else 100)


def frame_to_table(frame: pl.DataFrame) -> Table:
    return to_table(frame.drop("fold", frame.columns[-1]), frame[frame.columns[-1]])


def load_dataset(dataset: dict[str, Any]) -> tuple[Table, list[np.ndarray]]:
    """Returns the table and a Boolean test row mask for each split."""
    frame = read_frame(dataset["path"])
    if "test" in dataset:
        combined = pl.concat([frame, read_frame(dataset["test"])])
        return frame_to_table(combined), [np.arange(len(combined)) >= len(frame)]
    fold = np.arange(len(frame)) if experiment["evaluation"] == "loo" else frame["fold"].to_numpy()
    return frame_to_table(frame), [fold == k for k in np.unique(fold)]


def make_model(spec: dict[str, Any], table: Table, row_count: int) -> Any:
    steps = experiment.get("preprocess", [])
    model = peer.make_pipeline(spec, "zscore" in steps, table, row_count)
    for step in steps:
        if isinstance(step, dict) and step["type"] == "pca":
            model.steps.insert(-1, ("pca", peer.decomposition.PCA(step["n_components"], random_state=0)))
    return model


def compute_score(targets: np.ndarray, predicted: np.ndarray) -> float:
    return float(metrics.r2_score(targets, predicted) if targets.dtype.kind == "f" else (predicted == targets).mean())


def run_task(task: tuple[int, int, int]) -> float:
    table, test_masks = loaded_datasets[task[0]]
    test_mask = test_masks[task[2]]
    model = make_model(models[task[1]], table, int((~test_mask).sum())).fit(table.x[~test_mask], table.y[~test_mask])
    return compute_score(table.y[test_mask], model.predict(table.x[test_mask]))


def run_evaluation() -> tuple[float, float]:
    start = time.perf_counter()
    loaded_datasets.extend(map(load_dataset, get_entries("dataset", "path")))
    tasks = [(d, m, s) for d, (_, test_masks) in enumerate(loaded_datasets)
             for m in range(len(models)) for s in range(len(test_masks))]
    if MODE == "folds":
        with multiprocessing.get_context("fork").Pool(CORE_COUNT) as pool:
            scores = pool.map(run_task, tasks, chunksize=1)
    else:
        scores = [run_task(task) for task in tasks]
    return time.perf_counter() - start, float(np.mean(scores))


def fit_and_predict() -> tuple[float, float]:
    start = time.perf_counter()
    training = frame_to_table(read_frame(experiment["dataset"]["path"]))
    model = make_model(models[0], training, len(training.y)).fit(training.x, training.y)
    if "fit" not in TIMED_COMMANDS:
        start = time.perf_counter()
    test_table = frame_to_table(read_frame(experiment["dataset"]["test"]))
    scores = model.predict_proba(test_table.x) if hasattr(model, "predict_proba") else model.decision_function(test_table.x)
    predicted = scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)
    with tempfile.NamedTemporaryFile() as output:
        pl.DataFrame(scores).with_columns(prediction=predicted).with_row_index("row", 1).write_csv(output.name)
        return time.perf_counter() - start, compute_score(test_table.y, predicted)


warnings.simplefilter("ignore")
experiment = yaml.safe_load(EXPERIMENT_PATH.read_text())
models = get_entries("model", "type")
if ENGINE in SUPPORTED_MODELS and any(m["type"] not in SUPPORTED_MODELS[ENGINE] for m in models):
    sys.exit(EXIT_NOT_IMPLEMENTED)
peer = Peer(ENGINE, THREAD_COUNT)
threadpool_limits(THREAD_COUNT)
loaded_datasets: list[tuple[Table, list[np.ndarray]]] = []
seconds, score = fit_and_predict() if TIMED_COMMANDS else run_evaluation()
print(json.dumps({"seconds": seconds, "score": score}))
