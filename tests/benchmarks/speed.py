#!/usr/bin/env python3
"""Benchmarks melon against the fastest peer on each workload. Run setup.sh first, and use an idle machine.

melon's time covers its whole process, with an empty run directory and no figures. A peer's time
excludes Python's startup and imports. The first line of a workload gives the peers to time (`peers`),
the required speedup (`goal`) and how far melon's mean score (accuracy or R²) may be below the peer's
(`tolerance`). If it ends in `times: predict` or `times: fit predict`, those commands are timed instead of `run`.
Exits with status 1 if a workload fails a requirement. With --memory, one extra untimed repetition compares
the peak proportional set size of each side's process tree; melon's must not exceed the peer's.
"""

import argparse
import contextlib
import csv
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

SCRIPT_DIRECTORY = Path(__file__).resolve().parent
BENCHMARK_DIRECTORY = Path(os.environ.get("MELON_BENCH", Path.home() / ".cache" / "melon-bench"))
ALL_PEERS = [f"{e}/{m}" for e in ("sklearn", "onedal", "lightgbm", "xgboost") for m in ("folds", "inner")]
EXIT_NOT_IMPLEMENTED = 3
# A forced OpenBLAS core type would slow the peers' current NumPy.
PEER_ENV = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
MAX_BASELINE_TIME_RATIO = 1.05


class Measurement(NamedTuple):
    seconds: float
    score: float
    peak_mb: float


def measure_process_tree_mb(pid: int | str) -> float:
    with contextlib.suppress(OSError):  # the process may have exited
        pss_kb = re.findall(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
        children = [c for f in Path(f"/proc/{pid}/task").glob("*/children") for c in f.read_text().split()]
        return sum(map(int, pss_kb)) / 1024 + sum(map(measure_process_tree_mb, children))
    return 0


def run_command(command: list[str | Path], measure_memory: bool,
                env: dict[str, str] | None = None) -> tuple[int, str, float, float]:
    """Returns the exit status, stdout, peak memory in MB (0 unless `measure_memory`) and elapsed seconds."""
    peak_mb = 0.0
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output, subprocess.Popen(command, env=env, stdout=output) as process:
        while measure_memory and process.poll() is None:
            peak_mb = max(peak_mb, measure_process_tree_mb(process.pid))
            time.sleep(0.005)
        exit_status = process.wait()
        seconds = time.perf_counter() - start
        output.seek(0)
        return exit_status, output.read(), peak_mb, seconds


def get_timed_commands(workload: Path) -> list[str]:
    return workload.read_text().partition("\n")[0].partition("; times: ")[2].split()


def measure_peer(peer: str, workload: Path, measure_memory: bool = False) -> Measurement | None:
    python = BENCHMARK_DIRECTORY / ("onedal" if peer.startswith("onedal") else "current") / "bin" / "python"
    command: list[str | Path] = [python, SCRIPT_DIRECTORY / "peer.py", peer, workload, *get_timed_commands(workload)]
    exit_status, output, peak_mb, _ = run_command(command, measure_memory, PEER_ENV)
    if exit_status == EXIT_NOT_IMPLEMENTED:
        return None
    if exit_status:
        sys.exit(f"{workload.stem}: {peer} exited with {exit_status}")
    return Measurement(**json.loads(output.splitlines()[-1]), peak_mb=peak_mb)


def run_melon(command: list[str | Path], measure_memory: bool) -> tuple[str, float, float]:
    exit_status, output, peak_mb, seconds = run_command(command, measure_memory)
    if exit_status:
        sys.exit(f"{' '.join(map(str, command))} exited with {exit_status}")
    return output, peak_mb, seconds


def measure_melon_predict(melon: Path, workload: Path, measure_memory: bool) -> Measurement:
    test_path = workload.parent / re.findall(r"test: ([\w.]+)", workload.read_text())[0]
    with tempfile.TemporaryDirectory() as output_directory:
        model_path = Path(output_directory) / "model"
        _, fit_peak_mb, fit_seconds = run_melon(
            [melon, "fit", workload, "-o", model_path, "--quiet"], measure_memory)
        output, peak_mb, seconds = run_melon([melon, "predict", model_path, test_path], measure_memory)
    with open(test_path) as lines:
        labels = [line.rstrip().rpartition(",")[2] for line in lines][1:]
    is_correct = [row["prediction"] == label
                  for row, label in zip(csv.DictReader(output.splitlines()), labels, strict=True)]
    if "fit" in get_timed_commands(workload):
        seconds += fit_seconds
    return Measurement(seconds, sum(is_correct) / len(is_correct), max(peak_mb, fit_peak_mb))


def measure_melon(melon: Path, workload: Path, measure_memory: bool = False) -> Measurement:
    if get_timed_commands(workload):
        return measure_melon_predict(melon, workload, measure_memory)
    with tempfile.TemporaryDirectory() as output_directory:
        _, peak_mb, seconds = run_melon(
            [melon, "run", workload, "--out", output_directory, "--quiet", "--no-report"], measure_memory)
        with open(Path(output_directory) / "summary.csv", encoding="utf-8-sig") as summary:
            means = [float(row["mean"]) for row in csv.DictReader(summary) if row["metric"] in ("accuracy", "r2")]
    return Measurement(seconds, statistics.mean(means), peak_mb)


def compute_median(measurements: list[Measurement]) -> Measurement:
    return Measurement(*map(statistics.median, zip(*measurements, strict=True)))


def benchmark_workload(source: Path, args: argparse.Namespace) -> tuple[float, bool]:
    header = re.match(r"# peers: (.+); goal: ([\d.]+)x; tolerance: ([\d.]+)", source.read_text())
    assert header, f"{source}: expected a first line of the form '# peers: ...; goal: Nx; tolerance: N'"
    workload = Path(shutil.copy(source, BENCHMARK_DIRECTORY / "data"))
    melon_measurements: list[Measurement] = []
    peer_measurements: dict[str, list[Measurement]] = {}
    for _ in range(args.repetitions):
        if args.melon:
            melon_measurements.append(measure_melon(args.melon, workload))
        for peer in ALL_PEERS if args.all_peers else header[1].split():
            if measurement := measure_peer(peer, workload):
                peer_measurements.setdefault(peer, []).append(measurement)
    ranked = sorted((compute_median(measurements), peer) for peer, measurements in peer_measurements.items())
    if not args.melon:
        print(f"{source.stem:22}", *(f"{p} {b.seconds:.2f}s {b.score:.4f} |" for b, p in ranked), flush=True)
        return 1, True
    (peer_median, peer), melon_median = ranked[0], compute_median(melon_measurements)
    speedup = peer_median.seconds / melon_median.seconds
    passed = speedup >= float(header[2]) and melon_median.score >= peer_median.score - float(header[3])
    memory_text = ""
    if args.memory and (peer_memory := measure_peer(peer, workload, measure_memory=True)):
        peak_mb = measure_melon(args.melon, workload, measure_memory=True).peak_mb
        passed &= peak_mb <= peer_memory.peak_mb
        memory_text = f"  {peak_mb:.0f} MB against {peer_memory.peak_mb:.0f}"
    print(f"{source.stem:22} {speedup:6.1f}x (goal {header[2]:>3})"
          f"  melon {melon_median.seconds:7.3f}s {melon_median.score:.4f}"
          f"  {peer:15} {peer_median.seconds:7.3f}s {peer_median.score:.4f}{memory_text}"
          f"  {'ok' if passed else 'FAILED'}", flush=True)
    return speedup, passed


def compare_with_baseline(source: Path, args: argparse.Namespace) -> float:
    """Returns the median time of `args.melon` divided by that of `args.baseline`."""
    workload = Path(shutil.copy(source, BENCHMARK_DIRECTORY / "data"))
    measurements: dict[Path, list[Measurement]] = {args.melon: [], args.baseline: []}
    for repetition in range(args.repetitions):
        # Alternate the order, because the second run benefits from the pages that the first one freed.
        for melon in (args.melon, args.baseline)[::1 if repetition % 2 else -1]:
            measurements[melon].append(measure_melon(melon, workload))
    new, old = (compute_median(measurements[melon]) for melon in (args.melon, args.baseline))
    print(f"{source.stem:22} {new.seconds / old.seconds:6.3f}  melon {new.seconds:7.3f}s {new.score:.6f}"
          f"  baseline {old.seconds:7.3f}s {old.score:.6f}", flush=True)
    return new.seconds / old.seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", type=Path,
                        default=sorted((SCRIPT_DIRECTORY / "workloads").rglob("*.yaml")))
    parser.add_argument("--melon", type=Path, help="the melon executable to time; without it, only the peers run")
    parser.add_argument("--repetitions", type=int, default=3, help="repetitions per side; the median is reported")
    parser.add_argument("--memory", action="store_true", help="also compare peak memory")
    parser.add_argument("--all-peers", action="store_true", help="try every peer, not only the known fastest")
    parser.add_argument("--baseline", type=Path, help="another melon executable to compare with, instead of the peers")
    args = parser.parse_args()
    if args.baseline:
        time_ratio = statistics.geometric_mean(compare_with_baseline(workload, args) for workload in args.workloads)
        print(f"geometric mean of the time ratios: {time_ratio:.3f} (limit {MAX_BASELINE_TIME_RATIO})")
        return 0 if time_ratio <= MAX_BASELINE_TIME_RATIO else 1
    speedups, passed = zip(*(benchmark_workload(workload, args) for workload in args.workloads), strict=True)
    if args.melon:
        print(f"{sum(passed)} of {len(passed)} passed; geometric mean {statistics.geometric_mean(speedups):.1f}x,"
              f" worst {min(speedups):.1f}x")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
