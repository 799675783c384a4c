"""Runs a command plainly and recorded, and compares the outcomes of the tests in it."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

# The outcome of each test, by its name.
Outcomes = dict[str, str]

STATUS = "(exit status)"
TIMED_OUT = "timed out"
OUTPUT_FILE = "output.log"
MOST_ROUNDS = 3
MOST_PLAIN_RUNS = 200
SECONDS_FOR_MORE_PLAIN_RUNS = 60


@dataclass(frozen=True)
class Case:
    """One command. `read` takes the folder that it ran in, whose *.log files hold its output."""

    name: str
    command: list[str]
    read: Callable[[Path], Outcomes]
    seconds_allowed: int
    environment: dict[str, str] = field(default_factory=dict)


@dataclass
class Comparison:
    """`unsteady` names the tests that hang plainly, or whose plain outcome varies."""

    compared: int = 0
    passed: int = 0
    archives: int = 0
    unsteady: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)

    def add(self, other: "Comparison") -> None:
        self.compared += other.compared
        self.passed += other.passed
        self.archives += other.archives
        self.unsteady += other.unsteady
        self.differences += other.differences


def run_in(folder: Path, case: Case, prefix: list[str]) -> Outcomes:
    """Whatever the command leaves running in its process group is ended with it."""
    with (folder / OUTPUT_FILE).open("wb") as output:
        process = subprocess.Popen(
            prefix + case.command,
            cwd=folder,
            env=os.environ | case.environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        code = process.wait(case.seconds_allowed)
        status = str(code if code >= 0 else 128 - code)
    except subprocess.TimeoutExpired:
        status = TIMED_OUT
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    return case.read(folder) | {STATUS: status}


def run_plainly(case: Case) -> Outcomes:
    with tempfile.TemporaryDirectory() as folder:
        return run_in(Path(folder), case, [])


def run_recorded(case: Case, waitscope: Path, result: Comparison) -> Outcomes:
    """Counts the archive in `result`, as a difference too if `waitscope check` rejects it."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as results:
        archive = Path(results) / "run"
        prefix = [str(waitscope), "record", "-o", str(archive), "--"]
        outcomes = run_in(Path(folder), case, prefix)
        if (archive / "traces.otf2").exists():
            result.archives += 1
            check = subprocess.run([waitscope, "check", archive], capture_output=True, text=True)
            if check.returncode != 0:
                verdict = check.stdout + check.stderr
                result.differences.append(f"{case.name}: invalid archive: {verdict}")
        return outcomes


def outcomes_of(test: str, runs: list[Outcomes]) -> set[str]:
    return {run.get(test, "not run") for run in runs}


def is_steady(test: str, plain: list[Outcomes]) -> bool:
    """A command that hangs by itself has no exit status to compare."""
    expected = outcomes_of(test, plain)
    return len(expected) == 1 and TIMED_OUT not in expected


def tests_in(runs: list[Outcomes]) -> list[str]:
    return sorted({test for run in runs for test in run})


def differing_tests(plain: list[Outcomes], recorded: list[Outcomes]) -> list[str]:
    steady = [test for test in tests_in(plain + recorded) if is_steady(test, plain)]
    return [test for test in steady if outcomes_of(test, recorded) != outcomes_of(test, plain)]


def run_both_ways(
    case: Case, waitscope: Path, result: Comparison
) -> tuple[list[Outcomes], list[Outcomes]]:
    """A case that differs is repeated, to tell harm from a test that is unsteady by itself."""
    plain: list[Outcomes] = []
    recorded: list[Outcomes] = []
    while not plain or (plain[0] != recorded[0] and len(plain) < MOST_ROUNDS):
        plain.append(run_plainly(case))
        recorded.append(run_recorded(case, waitscope, result))
    # A race that a plain run loses once in twenty times seldom shows in the first few.
    deadline = time.monotonic() + SECONDS_FOR_MORE_PLAIN_RUNS
    while differing_tests(plain, recorded) and len(plain) < MOST_PLAIN_RUNS:
        if time.monotonic() > deadline:
            break
        plain.append(run_plainly(case))
    return plain, recorded


def compare(case: Case, waitscope: Path) -> Comparison:
    result = Comparison()
    plain, recorded = run_both_ways(case, waitscope, result)
    for test in differing_tests(plain, recorded):
        expected, seen = outcomes_of(test, plain), outcomes_of(test, recorded)
        result.differences.append(f"{case.name}: {test}: plainly {expected}, recorded {seen}")
    for test in tests_in(plain + recorded):
        if not is_steady(test, plain):
            result.unsteady.append(f"{case.name}: {test}")
        elif test != STATUS:
            result.compared += 1
            result.passed += has_passed(plain[0].get(test, ""), plain[0][STATUS])
    return result


def has_passed(outcome: str, status: str) -> bool:
    """A program that is a single test has its output for an outcome, and passes by its status."""
    return status == "0" if outcome.startswith("output:") else outcome == "ok"
