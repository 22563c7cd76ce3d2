"""Ending a worker's processes, and removing its folder, even if the supervisor is killed.

The supervisor runs this file as a script, and writes each worker's id to it. Its input ends only
if the supervisor does. It imports nothing until then, so that it costs next to no time.
"""

import sys


def end_family(pid: int) -> None:
    """Kill a worker and everything that it started."""
    import os
    import signal
    from contextlib import suppress

    import psutil

    family = []
    with suppress(psutil.Error):
        worker = psutil.Process(pid)
        worker.suspend()  # or it might start another
        family = [*worker.children(recursive=True), worker]
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    if sys.platform != "win32":  # its group holds the orphans of a worker that has crashed
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def _keep(scratch: str) -> None:
    pids = sys.stdin.read().split()
    import shutil
    import site
    import time

    site.main()
    for pid in pids[-1:]:
        end_family(int(pid))
    time.sleep(0.1)  # for the worker to let go of its files
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    _keep(sys.argv[1])
