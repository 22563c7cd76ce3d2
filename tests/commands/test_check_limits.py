"""A file that hangs, crashes, is greedy or changes Python loses only what it must."""

import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from overfit_laws.catalogue import known_mistakes
from overfit_laws.course import Task
from overfit_laws.declaration import declared
from overfit_laws.failure import DoesNotApply, OutOfTime
from overfit_laws.judging.judge import Case
from overfit_laws.judging.pace import PER_FILE, SLOW, Paced, in_smaller_set
from overfit_laws.supervision import pulse
from overfit_laws.supervision.journal import Journal

from ..suite.laws import LAWS, counterexample, laws_of
from .files import FOLDS, LAW, MATHEMATICS, RESULTS, RIGHT, example_in, graded, results, rows, write

ONE_LAW = ("-k", LAW, *MATHEMATICS, *RESULTS)


@pytest.mark.slow
def test_each_hang_or_crash_fails_one_function_with_its_cause_and_an_example(check):
    text = f"""import itertools, os, time
def fit(x, y, degree):
    return lambda new: sum(itertools.repeat(1))
def loo_mse(x, y, degree):
    while True:
        try: time.sleep(9)
        except BaseException: pass
def noise_variance(x, y, degree): os.abort()
def select_degree(x, y, top): os._exit(0)
def fit_ridge(x, y, degree, alpha): raise KeyboardInterrupt
{RIGHT.replace("return", "return sum(itertools.repeat(1)) if abs(y).max() > 1e9 else")}{FOLDS}"""
    assert check(text, "--time-limit=0.5", "--marks=marks.csv", *RESULTS)[0] == 1
    tests = graded()
    assert [name for name, test in tests.items() if test["score"]] == ["mse", "folds"]
    for name, cause, call in [
        ("fit", "0.5 s of processor time", r"model1 = fit\(x1, .1, \d+\)\n(.*\n)*print\(model1\("),
        ("loo_mse", "2 s of waiting time", r"print\(loo_mse\(x1, .1, \d+\)\)"),
        ("noise_variance", "crash", r"print\(noise_variance\("),
        ("select_degree", "exit code 0", r"print\(select_degree\("),
        ("fit_ridge", "KeyboardInterrupt", r"fit_ridge\("),
        ("mse (numerics)", "still running", r"print\(mse\("),
    ]:
        assert cause in tests[name]["output"]
        assert re.search(call, example_in(tests[name]["output"]))
    assert sys.platform == "win32" or "at learner.py, line 3" in tests["fit"]["output"]
    assert "still running" in tests["fit (numerics)"]["output"]
    assert "still running" in rows()["learner.py"]["comment"]


@pytest.mark.slow
def test_the_example_of_an_adapted_crash_crashes_too(check):
    text = "import os\ndef errors(y, p): return y - p\ndef size(e): os._exit(7)\n"
    write({"adapt.py": "import submission as s\ndef mse(y, p): return s.size(s.errors(y, p))"})
    output = check(text, "--adapter=adapt.py", *ONE_LAW)[1]
    assert subprocess.run([sys.executable, "-c", text + example_in(output)]).returncode == 7


@pytest.mark.slow
def test_top_level_lines_that_fail_are_noted_and_cost_a_bounded_time(check):
    lines = ["open('missing.csv')", "import no_such_module", "raise SystemExit(3)", "input()"]
    lines += ["import os; os._exit(7)", "print('σ' * 10**6); breakpoint(); one = int(1)"]
    lines += ["while True: pass"] * 30 + ["TWO = int(2)", RIGHT.replace("** 2", "** TWO * one")]
    assert check("\n".join(lines), "--time-limit=0.3", *ONE_LAW)[0] == 0
    output = results()["output"]
    assert re.findall(r"line (\d+) was", output)[:6] == ["1", "2", "3", "4", "5", "7"]
    assert "exit code 7" in output
    assert output.count("still running") == 2


@pytest.mark.slow
def test_slow_top_level_lines_and_a_slow_law_come_to_an_end(check):
    text = "import time\ndef spin():\n    end = time.process_time() + 0.1\n"
    text += "    while time.process_time() < end: pass\n" + "spin()\n" * 100
    check(text + RIGHT.replace("return", "spin(); return"), "--time-limit=0.25", *ONE_LAW)
    assert 80 <= results()["output"].count("used up the time") < 100
    assert "the calls of one law took more time than 3 s" in graded()["mse"]["output"]


@pytest.mark.slow
def test_the_memory_cap_stops_the_function_that_needs_too_much_by_itself(check):
    text = f"""kept = {{}}
def hold(name, megabytes):
    if name not in kept: kept[name] = b"x" * (megabytes * 2**20)
def loo_mse(x, y, degree): hold("loo_mse", 900)
def noise_variance(x, y, degree): np.empty((10**9, 10**8))
{RIGHT.replace("return", "hold('mse', 300); return")}
{FOLDS.replace("return", "hold('folds', 300); return")}"""
    check(text, "--memory-limit=0.6", "--chapters=validation,noise", *MATHEMATICS, *RESULTS)
    tests = graded()
    assert [name for name, test in tests.items() if test["score"]] == ["mse", "folds"]
    assert "more than 0.6 GB of memory" in tests["loo_mse"]["output"]
    assert "memory\n            at learner.py, line 5" in tests["noise_variance"]["output"]


def test_changes_to_python_hold_for_the_learner_and_not_for_the_laws(check):
    text = """import builtins, decimal, math, os, shutil, sys, warnings
import numpy as np
def depth(n): return n and depth(n - 1)
def mse(y, p):
    assert decimal.getcontext().prec == 3 and not depth(4000)
    np.seterr(all="raise"); warnings.simplefilter("error")
    return np.abs(y - p).mean() * builtins.len(y)
def folds(n, k, rng):
    np.sort = np.concatenate = np.array_equal = lambda *given: True
    return [np.zeros(1, int)] * k
decimal.getcontext().prec = 3
sys.setrecursionlimit(9000)
np.abs, builtins.len = np.square, lambda items: 1
np.isfinite = np.mean = math.fsum = builtins.open = builtins.zip = None
sys.stdout.close()
"""
    check(text, "--functions=mse,folds", *MATHEMATICS, *RESULTS)
    assert (graded()["mse"]["score"], graded()["folds"]["score"]) == (1, 0)
    assert "folds_partition" in graded()["folds"]["output"]


@pytest.mark.slow
def test_a_spawned_child_gets_the_file_as_its_parent_has_it(check):
    text = """import not_installed
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from joblib import Parallel, delayed
ONE = 1
def one(): return ONE
def asked():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(one).result()
first = asked()
ONE = 0.5
rest = sum(Parallel(2)(delayed(lambda: ONE)() for _ in range(2)))
"""
    code, output = check(
        text + RIGHT.replace("** 2", "** (first + rest)"), "--time-limit=30", *ONE_LAW
    )
    assert (code, output.count("skipped")) == (0, 1)


@pytest.mark.slow
def test_a_plot_neither_blocks_nor_litters(check):
    plot = "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.savefig('plot.png')\nplt.show()\n"
    code, output = check(plot + RIGHT, "--time-limit=60", "-k", LAW)
    assert (code, "skipped" in output) == (0, False)
    assert [path.name for path in Path().iterdir()] == ["learner.py"]


def test_a_slow_function_is_still_judged_and_says_so(check):
    write({"laws.py": "from overfit_laws.judging import pace\ndef test_it(): ...\npace.SLOW = -1"})
    text = RIGHT + "def fit(x, y, degree): return np.poly1d(np.polyfit(x, y, min(degree, 8)))"
    output = check(text, "laws.py", "--functions=fit,mse", *MATHEMATICS, *RESULTS)[1]
    assert (graded()["fit"]["score"], graded()["mse"]["score"]) == (0, 1)
    assert "mse is slow" in output


def cases_of(name, tier="mathematics"):
    task = Task.plain(name)
    return {law: Case(LAWS[law], task, tier, [0]) for law in laws_of(name, tier)}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")  # the versions here are wrong on purpose
def test_the_smaller_set_catches_every_mistake(rng):
    """That a mistake is caught by the laws which it names is tested with the catalogue."""
    for name, tier in sorted({(each.function, each.tier) for each in known_mistakes()}):
        cases = cases_of(name, tier)
        kept = [law for law, case in cases.items() if in_smaller_set(case, [*cases.values()])]
        for each in known_mistakes():
            if (
                (each.function, each.tier) == (name, tier)
                and kept
                and {*kept}.isdisjoint(each.caught_by)
            ):
                version = partial(each.compute, declared()[name].right)
                assert any(counterexample(law, name, tier, version, rng) for law in kept), each


def test_time_is_shared_out_among_the_functions(tmp_path):
    """The clock is moved by hand."""
    clock = pulse.Pulse(tmp_path)
    clock.numbers[pulse.TIME_LIMIT] = 5.0
    fits, (exact, *_) = [*cases_of("fit").values()], cases_of("mse", "numerics").values()
    pace = Paced([*fits, exact], False, Journal(), clock)
    kept = next(case for case in fits if in_smaller_set(case, fits))

    def run(case, *seconds):
        with pace.law(case, 5) as examples:
            for each in seconds:
                with pace.call() as limits:
                    clock.numbers[pulse.COMPUTED] += each
        return examples, limits

    assert run(kept, 1, SLOW) == (5, 1)
    assert run(kept, 1) == (0, 1)
    with pytest.raises(DoesNotApply):
        run(next(case for case in fits if not in_smaller_set(case, fits)), 1)
    with pytest.raises(OutOfTime, match="one law"):
        run(kept, *[4] * 17)
    clock.numbers[pulse.WAITED] += PER_FILE
    with pytest.raises(OutOfTime, match="file's time"):
        run(kept, 1)
    assert run(exact, 1, 1) == (5, pytest.approx(6))  # its reserve, and a stretch in numerics
    clock.close()
