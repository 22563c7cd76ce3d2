"""An example for the call in which an earlier worker hung, crashed or ran out of memory.

Under a mapping, only the call itself can tell which of the learner's names it reaches. So it is
made again, and each step goes into the journal before it is taken, for the next worker to find.
"""

import pickle
from collections.abc import Callable, Iterable

from ..course import Task, call_by_name
from ..loading.submission import Submission
from ..results import TIERS
from ..subject import Subject
from .example import script_of
from .recorder import Recorder, Step
from .replay import replay


class _Enough(Exception):
    """The next step is known to be the last, and need not be taken."""


class _Steps(list[Step]):
    def __init__(self, before_each: Callable[[list[Step]], None]) -> None:
        self.before_each = before_each

    def append(self, step: Step) -> None:
        super().append(step)
        self.before_each(self)


def example(pickled: bytes, tasks: Iterable[Task], submission: Submission) -> str:
    """Code that repeats the call which `Watched.run_call` pickled."""
    name, function, index, call = pickle.loads(pickled)
    task = next(task for task in tasks if (task.name, task.function.name) == (name, function))
    reading, journal, key = task.readings[index], submission.journal, f"example of {name}"
    plain = getattr(reading.mapping, "func", None) is call_by_name

    def record(steps: list[Step]) -> None:
        journal.write("facts", {key: script_of(steps)})
        if plain and len(steps) > bool(call.maker):
            raise _Enough

    if key not in journal.facts:
        journal.write("facts", {"under way": key, key: ""})
        recorder = Recorder(submission.module, _Steps(record))
        list(replay(Subject(task, TIERS[0], reading, recorder, submission.watch), [call]))
    return str(journal.facts[key])
