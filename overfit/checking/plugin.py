"""The pytest11 entry point. It adds no option and does nothing outside a checkout of overfit.

pytest picks its configuration and its first conftest.py before it knows a project's options, so
it takes the FILE of `--implementation FILE` for a test path, and looks for both beside that file.
`--implementation=FILE` cannot be misread, so the run is started again, written that way.
"""

import os
from pathlib import Path

import pytest

_TAKE_A_FILE = ("--implementation", "--adapter")


class _Restart:
    def __init__(self, words: list[str]) -> None:
        self.words = words

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> int:
        return pytest.main(self.words, list(config.invocation_params.plugins or ()))


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    words: list[str] = []
    for word in map(str, early_config.invocation_params.args):
        words.append(f"{words.pop()}={word}" if words and words[-1] in _TAKE_A_FILE else word)
    if len(words) < len(early_config.invocation_params.args) and _in_a_checkout(words):
        args.clear()
        early_config.known_args_namespace.noconftest = True
        early_config.pluginmanager.register(_Restart(words))


def _in_a_checkout(words: list[str]) -> bool:
    paths = [Path(word).absolute() for word in [".", *words] if not word.startswith("-")]
    folders = {folder for path in paths for folder in (path, *path.parents)}
    return any(os.path.isfile(folder / "overfit/checking/plugin.py") for folder in folders)  # noqa: PTH113
