"""The pytest11 entry point. It adds no option, and does nothing outside a checkout of overfit.

There, `pytest --implementation FILE` is `overfit check FILE`. It has to be caught this early,
because pytest takes FILE for a test path, and would look for its configuration beside that file.
"""

import argparse
from pathlib import Path

import pytest


class _Check:
    def __init__(self, words: list[str]) -> None:
        self.words = words

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self) -> int:
        from overfit.common.commands import run_command

        from .commands import check as command

        parser = argparse.ArgumentParser(prog="pytest --implementation", allow_abbrev=False)
        command.configure(parser)
        args, unknown = parser.parse_known_args(self.words)
        args.pytest_options = unknown
        return run_command("check", command.run, args)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    folders = [early_config.rootpath, Path.cwd(), *Path.cwd().parents]
    given = list(map(str, early_config.invocation_params.args))
    if not any(word.partition("=")[0] == "--implementation" for word in given):
        return
    if any((folder / "overfit_laws" / "entry.py").is_file() for folder in folders):
        finder = argparse.ArgumentParser(prog="pytest", add_help=False, allow_abbrev=False)
        finder.add_argument("--implementation")
        found, rest = finder.parse_known_args(given)
        args.clear()
        early_config.known_args_namespace.noconftest = True
        early_config.pluginmanager.register(
            _Check([found.implementation, *rest, "--only-these-laws"])
        )
