"""`overfit experiment sine|shading`."""

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from overfit.common.output import check_target
from overfit.common.terminal import add_output_options, present, table

if TYPE_CHECKING:
    from .shading import Condition, Shading
    from .sine import Sine

# Each experiment's summary, and its levers: flag, type, whether it takes several, help.
_EXPERIMENTS = {
    "sine": (
        "fit a noisy sine on a few points, many times at each degree",
        [
            ("--degrees", int, True, "degrees to fit (default: 1 3 5 9 12)"),
            ("--n", int, False, "training points (default: 15)"),
            ("--sigma", float, False, "the noise's standard deviation (default: 0.2)"),
            ("--trials", int, False, "fits at each degree (default: 1000)"),
            ("--seed", int, False, "seed of the noise (default: 0)"),
        ],
    ),
    "shading": (
        "estimate an image's illumination from a few noisy background pixels",
        [
            ("--sizes", int, True, "numbers of training pixels (default: 30 100 300)"),
            ("--sigmas", float, True, "the noise's standard deviations (default: 0.02 0.04)"),
            ("--seeds", int, False, "how many seeds to average over (default: 10)"),
            ("--max-degree", int, False, "the top degree, where the pixels allow (default: 10)"),
            ("--alpha", float, False, "the ridge penalty at the top degree (default: 0.0004)"),
        ],
    ),
}


def configure(parser: argparse.ArgumentParser) -> None:
    names = parser.add_subparsers(dest="name", required=True)
    for name, (summary, levers) in _EXPERIMENTS.items():
        experiment = names.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        for flag, kind, several, text in levers:
            experiment.add_argument(flag, type=kind, nargs="+" if several else None, help=text)
        add_output_options(experiment)


def run(args: argparse.Namespace) -> int:
    check_target(args.plot)
    names = (lever[0][2:].replace("-", "_") for lever in _EXPERIMENTS[args.name][1])
    levers = {name: value for name in names if (value := getattr(args, name)) is not None}
    result, record, text = (_sine if args.name == "sine" else _shading)(levers)

    def figure() -> Any:
        from . import plot

        return getattr(plot, f"{args.name}_figure")(result)

    return present(args, figure, lambda: record, lambda: text)


def _sine(levers: dict[str, Any]) -> tuple["Sine", dict[str, Any], str]:
    from . import sine

    result = sine.run(**levers)
    style = ".4f" if result.sigma >= 0.1 else ".3e"  # four decimals would hide a small σ²
    rows = [
        (degree, *(f"{error:{style}}" for error in (train, exact.train_mse, test, exact.test_mse)))
        for degree, train, test, exact in zip(
            result.degrees, result.train_mse, result.test_mse, result.expected, strict=True
        )
    ]
    _, best = min(zip(result.test_mse, result.degrees, strict=True))
    paragraphs = [
        f"sin(2πx) on {result.n} points with noise σ = {result.sigma:g}: "
        f"means of {result.trials} trials, beside their exact expectations",
        table(["degree", "training MSE", "expected", "test MSE", "expected"], rows),
        f"Degree {best} has the lowest test MSE. No fit can expect to beat σ² = "
        f"{result.sigma**2:.4g} on fresh noise;\na training MSE below that has fitted the noise.",
    ]
    record = {key: getattr(result, key) for key in ("degrees", "train_mse", "test_mse")}
    return result, record, "\n\n".join(paragraphs)


def _shading(levers: dict[str, Any]) -> tuple["Shading", dict[str, Any], str]:
    from . import hypotheses, shading

    result = shading.run(**levers)
    lines = [
        f"A smooth illumination fitted to n of {result.background_pixels} background pixels, "
        f"and tested on {result.test_pixels} others.",
        "Test MSE is against the noise-free field, and the gap is test MSE + σ² − training MSE.",
        "The floor is what a degree would miss with every pixel and no noise.",
        *(_condition(result, condition) for condition in result.conditions),
        "",
    ]
    for name, claim in hypotheses.CLAIMS.items():
        own = [h for h in result.hypotheses if h.id == name]
        failures = [_where(h.sigma, h.n) for h in own if not h.held]
        outcome = "FAILED" if failures else "held" if own else "not tried"
        places = f": not at {'; '.join(failures)}" if any(failures) else ""
        lines.append(f"{name}  {outcome:9}  {claim}{places}")
    record = asdict(result, dict_factory=lambda pairs: {k: v for k, v in pairs if v is not None})
    return result, record, "\n".join(lines)


def _condition(result: "Shading", c: "Condition") -> str:
    marks = ["best" if degree == c.best_degree else "" for degree in c.degrees]
    columns = c.train_mse, c.test_mse, c.gap, c.predicted_gap, result.approximation_floor
    header = ["degree", "training MSE", "test MSE", "gap", "2σ²p/n", "floor", ""]
    regions = [
        f"{name} degree: border {at.border_mse:.4g}, interior {at.interior_mse:.4g}"
        for name, at in (("best", c.at_best_degree), ("top", c.at_top_degree))
    ]
    rows = zip(c.degrees, *columns, marks, strict=False)
    return (
        f"\n{_where(c.sigma, c.n)}\n{table(header, rows)}\n"
        f"Ridge at degree {c.degrees[-1]}: test MSE {c.ridge.test_mse:.4g}, gap {c.ridge.gap:.4g}\n"
        f"Test MSE at the {'; at the '.join(regions)}"
    )


def _where(sigma: float | None, n: int | None) -> str:
    return ", ".join(f"{k} = {v:g}" for k, v in (("σ", sigma), ("n", n)) if v is not None)
