"""Records scikit-learn's metrics and SciPy's test results, for tests/evaluation.

Usage: python evaluation.py > evaluation.json
"""

import json
from typing import Any

import numpy as np
import scipy
import sklearn
from scipy import stats
from sklearn import metrics

random = np.random.default_rng(1)


def make_classification_case(class_count: int, weighted: bool) -> dict[str, Any]:
    row_count = 40
    targets = random.integers(class_count, size=row_count)
    # Small integers, so that many scores tie.
    scores = random.integers(1, 5, size=(row_count, class_count)) + 2.0 * np.eye(class_count)[targets]
    scores /= scores.sum(axis=1, keepdims=True)
    predictions = scores.argmax(axis=1)
    weights = random.uniform(0.2, 3, row_count).round(2) if weighted else None
    label_args = {"y_true": targets, "y_pred": predictions, "sample_weight": weights}
    average = "binary" if class_count == 2 else "macro"
    scored_classes = [1] if class_count == 2 else list(range(class_count))
    expected = {
        "accuracy": metrics.accuracy_score(**label_args),
        "error": metrics.zero_one_loss(**label_args),
        "balanced_accuracy": metrics.balanced_accuracy_score(**label_args),
        "precision": metrics.precision_score(**label_args, average=average),
        "recall": metrics.recall_score(**label_args, average=average),
        "f1": metrics.f1_score(**label_args, average=average),
        "mcc": metrics.matthews_corrcoef(**label_args),
        "kappa": metrics.cohen_kappa_score(targets, predictions, sample_weight=weights),
        "log_loss": metrics.log_loss(targets, scores, sample_weight=weights),
    }
    for name, score_function in ("auc", metrics.roc_auc_score), ("average_precision", metrics.average_precision_score):
        expected[name] = np.mean([score_function(targets == k, scores[:, k], sample_weight=weights)
                                  for k in scored_classes])
    return {"classes": class_count, "truth": targets, "values": predictions, "scores": scores.T.ravel(),
            "weights": [] if weights is None else weights, "expected": expected}


def make_regression_case() -> dict[str, Any]:
    targets = random.normal(size=30).round(3)
    predictions = (targets + random.normal(size=30)).round(3)
    weights = random.uniform(0.2, 3, 30).round(2)
    functions = {"rmse": metrics.root_mean_squared_error, "mse": metrics.mean_squared_error,
                 "mae": metrics.mean_absolute_error, "r2": metrics.r2_score}
    expected = {name: f(targets, predictions, sample_weight=weights) for name, f in functions.items()}
    return {"classes": 0, "truth": targets, "values": predictions, "scores": [],
            "weights": weights, "expected": expected}


def make_test_case(statistic: float, p: float, **inputs: Any) -> dict[str, Any]:
    return {**inputs, "statistic": statistic, "p": p}


def make_corrected_t_case(n: int, ratio: float) -> dict[str, Any]:
    d = random.normal(0.02, 0.03, n).round(4)
    t = d.mean() / np.sqrt((1 / n + ratio) * d.var(ddof=1))
    return make_test_case(t, 2 * stats.t.sf(abs(t), n - 1), differences=d, ratio=ratio)


def make_5x2cv_case() -> dict[str, Any]:
    d = random.normal(0.02, 0.03, (5, 2)).round(4)
    t = d[0, 0] / np.sqrt(d.var(axis=1, ddof=1).mean())
    return make_test_case(t, 2 * stats.t.sf(abs(t), 5), differences=d.ravel())


def make_mcnemar_case(b: int, c: int) -> dict[str, Any]:
    statistic = (abs(b - c) - 1) ** 2 / (b + c)
    p = stats.binomtest(b, b + c).pvalue if b + c < 25 else stats.chi2.sf(statistic, 1)
    return make_test_case(statistic, p, b=b, c=c)


def make_wilcoxon_case(n: int, digits: int) -> dict[str, Any]:
    d = random.normal(0.1, 0.3, n).round(digits)
    test = stats.wilcoxon(d)
    return make_test_case(test.statistic, test.pvalue, differences=d)


def make_friedman_case(n: int, k: int, exact: bool) -> dict[str, Any]:
    losses = (random.normal(size=(n, k)) + 0.5 * np.arange(k)).round(4)
    chi2 = stats.friedmanchisquare(*losses.T).statistic
    f = (n - 1) * chi2 / (n * (k - 1) - chi2)
    p = stats.f.sf(f, k - 1, (k - 1) * (n - 1))
    if exact:
        p = stats.permutation_test(losses.T, lambda *columns: stats.friedmanchisquare(*columns).statistic,
                                   permutation_type="samples", alternative="greater", n_resamples=np.inf).pvalue
    critical_difference = stats.studentized_range.ppf(0.95, k, np.inf) / np.sqrt(2) * np.sqrt(k * (k + 1) / (6 * n))
    return make_test_case(f, p, losses=losses, critical_difference=critical_difference)


reference_values = {
    "versions": f"scikit-learn {sklearn.__version__}, SciPy {scipy.__version__}",
    "metrics": [*(make_classification_case(k, w) for k in (2, 4) for w in (False, True)),
                make_regression_case()],
    "corrected_t": [make_corrected_t_case(10, 1 / 9), make_corrected_t_case(30, 3 / 7)],
    "5x2cv_t": [make_5x2cv_case()],
    "mcnemar": [make_mcnemar_case(b, c) for b, c in ((1, 8), (0, 5), (6, 6), (7, 17), (7, 18), (120, 90))],
    "wilcoxon": [make_wilcoxon_case(n, digits)
                 for n, digits in ((6, 5), (30, 5), (60, 5), (9, 1), (13, 1), (25, 1))],
    "friedman": [make_friedman_case(4, 3, exact=True), make_friedman_case(12, 5, exact=False),
                 make_friedman_case(8, 10, exact=False)],
}
print(json.dumps(reference_values, default=lambda array: array.tolist(), separators=(",", ":")))
