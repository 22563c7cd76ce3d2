"""Writing a file whole or not at all, and never over an input."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def check_target(target: Path | None, *inputs: Path | None) -> None:
    """Refuse, before any work is done, a `target` that cannot be written or is an input."""
    if target is None:
        return
    if target.is_dir():
        raise ValueError(f"{target} is a folder; name a file to write")
    if not target.parent.is_dir():
        raise ValueError(f"{target}: the folder {target.parent} does not exist")
    if target.exists() and any(path and path.exists() and target.samefile(path) for path in inputs):
        raise ValueError(f"{target} is also an input; write to another file")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a draft path with the target's name, and move it into place if the block succeeds."""
    check_target(target)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".overfit-") as folder:
        draft = Path(folder, target.name)
        yield draft
        draft.replace(target)
