"""Runs test suites that others wrote, plainly and recorded, and lists every difference."""

import argparse
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from comparison import Case, Comparison, compare
from libgomp_suite import libgomp_cases
from python_suites import cpython_cases, mpi4py_cases

LONGEST_REPORT = 2000


@dataclass(frozen=True)
class Suite:
    cases: Callable[[Path], list[Case]]
    cases_at_once: int


# CPython's tests mostly sleep. Ranks and OpenMP threads spin, and need the cores to themselves.
SUITES = {
    "cpython": Suite(cpython_cases, 3),
    "libgomp": Suite(libgomp_cases, 1),
    "mpi4py": Suite(mpi4py_cases, 1),
}


def run_suite(name: str, waitscope: Path, build: Path, only: str) -> bool:
    """Returns whether tests were recorded and compared, and none differed."""
    suite = SUITES[name]
    cases = [case for case in suite.cases(build) if only in case.name]
    total = Comparison()
    with ThreadPoolExecutor(suite.cases_at_once) as pool:
        for result in pool.map(lambda case: compare(case, waitscope), cases):
            for test in result.unsteady:
                print(f"unsteady without waitscope: {test}", flush=True)
            for difference in result.differences:
                print(f"DIFFERENT: {difference[:LONGEST_REPORT]}", flush=True)
            total.add(result)
    print(
        f"{name}: {total.compared} tests compared, of which {total.passed} pass plainly; "
        f"{total.archives} archives checked; {len(total.differences)} differences; "
        f"{len(total.unsteady)} unsteady and left out",
        flush=True,
    )
    return total.compared > 0 and total.archives > 0 and not total.differences


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("waitscope", type=Path)
    parser.add_argument("build", type=Path, help="the folder that holds mpis/ and fetched suites")
    parser.add_argument("suites", nargs="*", help=f"some of {', '.join(SUITES)}; by default all")
    parser.add_argument("--only", default="", help="run the cases whose name contains this")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"there is no suite {', '.join(sorted(unknown))}")
    waitscope, build = arguments.waitscope.resolve(), arguments.build.resolve()
    names = arguments.suites or SUITES
    verdicts = [run_suite(name, waitscope, build, arguments.only) for name in names]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
