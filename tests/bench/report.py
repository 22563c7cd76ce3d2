"""Run the benchmarks and rewrite the docs' figures. With `-k`, only those rows are replaced."""

import json
import os
import re
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from overfit.common.figure import panels, save

PAGE = Path(__file__).parents[2] / "docs/performance.md"
MARK = "<!-- Everything below is written by `tox -e bench`. -->"
THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS")
# Some machines pin OpenBLAS to a safe, slow kernel with these.
KERNEL = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def measure(options):
    """The machine, and for each group each contender's least CPU time and peak memory."""
    env = {name: value for name, value in os.environ.items() if name not in THREADS + KERNEL}
    env |= dict.fromkeys(THREADS, "1")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "times.json")
        files = [Path(__file__).with_name(f"test_{n}.py") for n in ("library", "uses", "commands")]
        command = [sys.executable, "-m", "pytest", *files, f"--benchmark-json={path}"]
        timer = "--benchmark-timer=tests.bench.conftest.cpu_time"
        subprocess.run([*command, timer, "-q", "--benchmark-quiet", *options], env=env, check=True)
        run = json.loads(path.read_text("utf-8"))
    groups = {}
    for each in run["benchmarks"]:
        info = each["extra_info"]
        groups.setdefault(each["group"], {})[info["who"]] = each["stats"]["min"], info.get("peak")
    return run["machine_info"], groups


def fastest_peer(contenders):
    return min(set(contenders) - {"overfit"}, key=lambda who: contenders[who][0], default=None)


def ratio(contenders, peer):
    if peer not in contenders:
        return ""
    return f"{contenders[peer][0] / contenders['overfit'][0]:.3g}×"


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def row(group, contenders):
    peer = fastest_peer(contenders)
    peaks = [contenders[who][1] for who in ("overfit", peer) if who]
    memory = " / ".join(f"{peak / 2**20:.{1 if peak < 2**24 else 0}f}" for peak in peaks if peak)
    ratios = ratio(contenders, peer), ratio(contenders, "default scikit-learn")
    cells = group, duration(contenders["overfit"][0]), peer or "", *ratios, memory
    return f"| {' | '.join(cells)} |"


def plot(groups):
    figure, both = panels(1, 2)
    for axes, work in zip(
        both, ("fit, 1 input, degree 10", "fit, 2 inputs, degree 10"), strict=True
    ):
        lines = {}
        for group, contenders in groups.items():
            if rows := re.fullmatch(rf"{work}, ([\d,]+) rows", group):
                for who, (seconds, _) in contenders.items():
                    lines.setdefault(who, []).append((int(rows[1].replace(",", "")), seconds))
        for who, points in lines.items():
            axes.loglog(*zip(*sorted(points), strict=True), "o-", label=who)
        axes.set(title=work, xlabel="rows", ylabel="CPU seconds, one thread")
        axes.legend(frameon=False)
    save(figure, PAGE.with_name("scaling.png"))


def main():
    machine, groups = measure(options := sys.argv[1:])
    text, table = PAGE.read_text("utf-8").split(MARK)
    earlier = re.findall(r"^\| .*", table, re.MULTILINE)[1:] if options else []
    rows = {line.split(" | ")[0][2:]: line for line in earlier}
    rows |= {group: row(group, contenders) for group, contenders in groups.items()}
    names = "numpy", "scipy", "scikit-learn", "pandas", "polars", "pybaselines"
    lines = [
        text + MARK,
        "",
        f"Hardware: {machine['cpu']['brand_raw']}, {machine['cpu']['count']} cores, "
        f"{machine['system']}. Python {machine['python_version']}, "
        f"{', '.join(f'{name} {version(name)}' for name in names)}.",
        "",
        "| Work | CPU time | Fastest peer | Speed-up | Over defaults | Peak MiB, ours / peer |",
        "|---|--:|---|--:|--:|--:|",
        *rows.values(),
        "",
        "![Time against rows, beside the peers](scaling.png)",
    ]
    PAGE.write_text("\n".join(lines) + "\n", "utf-8")
    if all(f"fit, {work}, degree 10, 1,000 rows" in groups for work in ("1 input", "2 inputs")):
        plot(groups)


if __name__ == "__main__":
    main()
