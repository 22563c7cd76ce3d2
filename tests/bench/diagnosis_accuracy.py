"""How often `diagnose` is right, beside a rule that compares two scores with thresholds.

    python -m tests.bench.diagnosis_accuracy [--first 14400] [--cases 480] [--jobs N] [--cache DIR]

`best_available` counts as good, and `inconclusive` as a miss. The exit code is 1 unless 95% or more
of the cases with a truth are right, at most 1% get the opposite verdict, and 80% or more of
forecasts hold the true error.
"""

import argparse
import sys
import time
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from joblib import Memory, Parallel, delayed
from sklearn.base import is_classifier
from tqdm import tqdm

import overfit
from overfit.common.terminal import table

from .diagnosis_cases import TRUTHS, draw_case


@dataclass(frozen=True)
class Outcome:
    name: str
    rows: int
    truth: str | None
    along_ladder: str
    verdict: str
    by_gap: str
    ranges: list  # (low, true error, high)
    seconds: float


def gap_rule(case, report):
    """Overfit if the scores (R² or accuracy) differ by 0.1; underfit if training's is below 0.7."""
    unit = 1 if is_classifier(case.model) else case.y.var()
    if report.gap / unit > 0.1:
        return "overfit"
    return "underfit" if 1 - report.train_error / unit < 0.7 else "good"


def try_case(number, cache):
    case = Memory(cache, verbose=0).cache(draw_case)(number)
    start = time.process_time()
    report = overfit.diagnose(case.model, case.x, case.y)
    seconds = time.process_time() - start
    verdict = "good" if report.verdict == "best_available" else str(report.verdict)
    ranges = [(p.low, case.with_more_rows[p.factor], p.high) for p in report.forecast.projections]
    name, by_gap = f"case {number}: {case.name}", gap_rule(case, report)
    truths = case.truth, case.along_ladder
    return Outcome(name, len(case.y), *truths, verdict, by_gap, ranges, seconds)


def shares(outcomes, method):
    """Right, and opposite."""
    pairs = [{o.truth, getattr(o, method)} for o in outcomes]
    return np.mean([[len(pair) == 1, pair == {"underfit", "overfit"}] for pair in pairs], axis=0)


def scores(name, outcomes):
    found = [*shares(outcomes, "verdict"), *shares(outcomes, "by_gap")]
    return name, str(len(outcomes)), *(f"{share:.1%}" for share in found)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first", type=int, default=14400, help="the first case's number and seed")
    parser.add_argument("--cases", type=int, default=480)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--cache", help="a folder in which to keep the cases and their truths")
    args = parser.parse_args()
    numbers = range(args.first, args.first + args.cases)
    outcomes = []
    tasks = (delayed(try_case)(number, args.cache) for number in numbers)
    results = Parallel(args.jobs, return_as="generator")(tasks)
    for o in tqdm(results, total=args.cases):
        if o.truth not in (None, o.verdict):
            print(f"{o.name}: {o.truth}, not {o.verdict}", flush=True)
        outcomes.append(o)

    truths = Counter(o.truth for o in outcomes)
    known = [o for o in outcomes if o.truth]
    subsets = {
        "with a truth": known,
        "  up to 100 rows": [o for o in known if o.rows <= 100],
        "  more rows": [o for o in known if o.rows > 100],
        "all, along one setting": [replace(o, truth=o.along_ladder) for o in outcomes],
    }
    rows = [scores(name, subset) for name, subset in subsets.items() if subset]
    right, opposite = shares(known, "verdict")
    low, true, high = np.array([r for o in outcomes for r in o.ranges]).T
    held = np.mean((low <= true) & (true <= high))
    print(f"{len(outcomes)} cases:", ", ".join(f"{truths[t]} {t}" for t in TRUTHS))
    print(table(["", "cases", "right", "opposite", "gap rule: right", "opposite"], rows))
    print(
        f"{held:.1%} of {len(true)} forecast ranges hold the truth; the median high/low is "
        f"{1 / np.median(low / high):.2f}; {sum(not o.ranges for o in outcomes)} cases have none"
    )
    print(f"median CPU time of a diagnosis: {np.median([o.seconds for o in outcomes]):.2f} s")
    return 0 if right >= 0.95 and opposite <= 0.01 and held >= 0.8 else 1


if __name__ == "__main__":
    sys.exit(main())
