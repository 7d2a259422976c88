"""Makes pytest collect launch files, with a test for each of their modules."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from . import _native
from ._errors import LoadError

# Each is passed on as the command line's option of that name.
_OPTIONS = {
    "engine": (str, "auto, jit, interp or both"),
    "threads": (int, "host threads (default: every core, shared among pytest-xdist's workers)"),
    "device": (str, "the card to emulate"),
    "check": (str, "bugs to look for, separated by commas: memory, race, init, sync or all"),
    "sfu": (str, "special functions: fast or exact"),
    "timeout": (float, "seconds for each launch"),
    "shuffle": (int, "a seed by which to reorder blocks and warps"),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("warplift", "Warplift's launch files")
    for name, (kind, meaning) in _OPTIONS.items():
        group.addoption(f"--warplift-{name}", type=kind, metavar=name.upper(), help=meaning)
    meaning = "let launch files use files under DIR, beside their own folder and the working directory"
    group.addoption("--warplift-root", type=Path, action="append", default=[], metavar="DIR", help=meaning)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "warplift: a launch file's test")
    try:
        _native.Device(_options(config))
    except (ValueError, OverflowError) as error:
        raise pytest.UsageError(f"a --warplift option is wrong: {error}") from None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return LaunchFile.from_parent(parent, path=file_path) if _native.has_launch(file_path) else None


def _options(config: pytest.Config) -> dict[str, object]:
    options = {name: config.getoption(f"warplift_{name}") for name in _OPTIONS}
    if options["threads"] is None and (workers := os.environ.get("PYTEST_XDIST_WORKER_COUNT")):
        options["threads"] = max(1, (os.cpu_count() or 1) // int(workers))
    return options


class LaunchFile(pytest.File):
    def open(self) -> _native.Case:
        return _native.Case(self.path, self.config.getoption("warplift_root"))

    def collect(self) -> Iterator[pytest.Item]:
        try:
            builds = self.open().builds()
        except LoadError:
            # It fails when it is run. An error here would keep every other test from running.
            builds = ["unreadable"]
        for index, name in enumerate(builds):
            yield Build.from_parent(self, name=name, file=self, index=index)


class Build(pytest.Item):
    def __init__(self, *, file: LaunchFile, index: int, **rest: Any) -> None:
        super().__init__(**rest)
        self._file = file
        self._index = index
        self.add_marker("warplift")

    def runtest(self) -> None:
        try:
            complaint = self._file.open().test(self._index, _options(self.config))
        except LoadError as error:
            complaint = str(error)
        if complaint is not None:
            pytest.fail(complaint, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.name} [{self.name}]"
