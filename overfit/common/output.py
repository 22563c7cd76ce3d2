"""Writing a file whole or not at all, and never over an input.

A result is drafted under another path. A plain file is then replaced in one step, by a draft that
has been given its owner and mode. Whatever a rename would cut off from its other readers, such as
a device, a pipe or a file with several names, has the finished draft copied into it.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def check_target(target: Path | None, *inputs: Path | None) -> None:
    """Refuse, before any work is done, a `target` that cannot be written or is an input."""
    if target is None:
        return
    try:
        target.stat()
    except (FileNotFoundError, NotADirectoryError):
        folder = (target.resolve() if target.is_symlink() else target).parent
        if not folder.is_dir():
            raise ValueError(f"{target}: the folder {folder} does not exist") from None
        if not os.access(folder, os.W_OK):
            raise ValueError(f"{target}: the folder {folder} is read-only") from None
        return
    if target.is_dir():
        raise ValueError(f"{target} is a folder; name a file to write")
    if any(path and path.is_file() and target.samefile(path) for path in inputs):
        raise ValueError(f"{target} is also an input; write to another file")
    if _own_stream(target) is None and not os.access(target, os.W_OK):
        raise ValueError(f"{target} is read-only; write to another file")


def is_stream(target: Path) -> bool:
    """Whether each write to `target` follows the last one, as on a terminal, and replaces none."""
    return target.exists() and (not target.is_file() or _own_stream(target) is not None)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a draft path with the target's name, and put it in place if the block succeeds."""
    check_target(target)
    real = target.resolve()
    beside = not is_stream(target) and os.access(real.parent, os.W_OK)
    with tempfile.TemporaryDirectory(dir=real.parent if beside else None, prefix=".overfit-") as at:
        draft = Path(at, target.name)
        yield draft
        if beside and (not target.exists() or _pass_for(draft, target)):
            draft.replace(real)
        else:
            _copy_into(draft, target)


def _pass_for(draft: Path, old: Path) -> bool:
    """Give a draft the old file's owner and permissions. Returns whether it can take its place."""
    status = old.stat()
    try:
        if sys.platform != "win32":
            os.chown(draft, status.st_uid, status.st_gid)
        shutil.copystat(old, draft)  # with any access control list
        draft.touch()
    except OSError:
        return False
    return status.st_nlink == 1 and status.st_dev == draft.stat().st_dev


def _copy_into(draft: Path, target: Path) -> None:
    sys.stdout.flush()
    stream = _own_stream(target)
    # Opened afresh, a file that the shell sends our output to would lose what was printed.
    sink = target.open("wb") if stream is None else os.fdopen(stream, "wb", closefd=False)
    with sink, draft.open("rb") as source:
        shutil.copyfileobj(source, sink)


def _own_stream(target: Path) -> int | None:
    """The descriptor of standard output or standard error, if `target` is a name for it."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(target.stat(), os.fstat(descriptor)):
                return descriptor
    return None
