"""Writes the synthetic datasets to this script's directory. The output is deterministic."""

import math
import random
from pathlib import Path

OUTPUT_DIRECTORY = Path(__file__).parent
ROWS_PER_CLASS = 100

Point = tuple[float, float, int]


def sample_normal(rng: random.Random, mean: float, standard_deviation: float) -> float:
    # Box-Muller transform: only random() is guaranteed to be stable across Python versions.
    radius = math.sqrt(-2 * math.log(1 - rng.random()))
    return mean + standard_deviation * radius * math.cos(2 * math.pi * rng.random())


def make_blobs(rng: random.Random, centers: list[Point], standard_deviation: float) -> list[Point]:
    return [
        (sample_normal(rng, x1, standard_deviation), sample_normal(rng, x2, standard_deviation), label)
        for x1, x2, label in centers
        for _ in range(ROWS_PER_CLASS)
    ]


def make_spirals(rng: random.Random) -> list[Point]:
    points = []
    for label in (1, -1):
        for _ in range(ROWS_PER_CLASS):
            angle = 0.5 + 5.5 * math.sqrt(rng.random())
            radius = 2 * angle * label
            x1 = sample_normal(rng, 12 + radius * math.cos(angle), 1.1)
            x2 = sample_normal(rng, 12 + radius * math.sin(angle), 1.1)
            points.append((x1, x2, label))
    return points


def write_dataset(name: str, header: str, lines: list[str]) -> None:
    (OUTPUT_DIRECTORY / name).write_text("\n".join([header, *lines]) + "\n")


def main() -> None:
    rng = random.Random(1)
    for split in ("train", "test"):
        datasets = {
            "two_blobs": make_blobs(rng, [(75, 50, 1), (25, 90, -1)], 18),
            "two_spirals": make_spirals(rng),
            "three_blobs": make_blobs(rng, [(10, 10, -1), (30, 10, 0), (20, 27, 1)], 4.5),
        }
        for name, points in datasets.items():
            write_dataset(f"{name}_{split}.txt", "x1 x2 t", [f"{a:.2f} {b:.2f} {t}" for a, b, t in points])
    xs = [rng.random() for _ in range(60)]
    lines = [f"{x:.4f},{sample_normal(rng, math.sin(2 * math.pi * x), 0.25):.4f}" for x in xs]
    write_dataset("sine.csv", "x,y", lines)


if __name__ == "__main__":
    main()
