"""Compares random samples with benchgrind and with SciPy, in the current folder."""

import json
import math
import random
import subprocess
from pathlib import Path

from scipy import stats  # type: ignore

ROWS = 300


def draw(generator: random.Random, shift: float, tied: bool) -> list[float]:
    size = generator.choice([1, 2, 5, 8, 20, 49, 50, 200])
    values = [100 + shift + generator.gauss(0, 3) for _ in range(size)]
    return [float(round(value)) for value in values] if tied else values


def write_side(path: str, rows: list[dict[str, list[float]]]) -> None:
    benchmarks = [{"name": str(index), "samples": samples} for index, samples in enumerate(rows)]
    Path(path).write_text(json.dumps({"format": 1, "benchmarks": benchmarks}))


def main() -> None:
    generator = random.Random(1)
    old = [draw(generator, 0, index % 2 == 0) for index in range(ROWS)]
    new = [draw(generator, generator.choice([0, 1, -3, 20]), index % 2 == 0) for index in range(ROWS)]
    faults = [[float(round(time + generator.gauss(0, 2))) for time in times] for times in new]
    write_side("old.json", [{"wall_ns": times} for times in old])
    write_side("new.json", [{"wall_ns": times, "page-faults": counts} for times, counts in zip(new, faults)])
    report = subprocess.check_output(["benchgrind", "compare", "old.json", "new.json", "--format", "json"])

    exact_rows = correlated_rows = 0
    for before, after, counts, row in zip(old, new, faults, json.loads(report)["benchmarks"]):
        exact = len(set(before + after)) == len(before + after) and max(len(before), len(after)) < 50
        exact_rows += exact
        expected = stats.mannwhitneyu(before, after, method="exact" if exact else "asymptotic").pvalue
        found = row["metrics"]["wall_ns"]["p_value"]
        assert math.isclose(found, expected, rel_tol=1e-9), (row["name"], found, expected)
        if "slow_runs" in row:
            correlated_rows += 1
            expected = stats.spearmanr(after, counts)[0]
            assert math.isclose(row["slow_runs"]["new"]["correlation"], expected, abs_tol=1e-6), row["name"]
    assert 50 < exact_rows < ROWS - 100 and correlated_rows > 100, (exact_rows, correlated_rows)


main()
