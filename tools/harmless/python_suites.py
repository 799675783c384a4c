"""The suites that are written with Python's unittest: CPython's and mpi4py's."""

import os
import re
import subprocess
from pathlib import Path

from comparison import Case, Outcomes

# Debian's libpython3.11-testsuite has the tests of this interpreter.
SYSTEM_PYTHON = "/usr/bin/python3"
CPYTHON_MODULES = """
    os posix fork1 wait3 wait4 pty fcntl select selectors resource ctypes
    thread threading threading_local threadsignals queue signal faulthandler subprocess
    multiprocessing_fork multiprocessing_forkserver multiprocessing_spawn concurrent_futures
""".split()

MPI4PY_REPOSITORY = "https://github.com/mpi4py/mpi4py"

TEST_HEADER = re.compile(r"^\w+ \((\w+\.[\w.]+)\)", re.MULTILINE)
VERDICT = re.compile(
    r"(?:^|\.\.\. )(ok$|FAIL$|ERROR$|skipped|expected failure$|unexpected success$)", re.MULTILINE
)


def read_verdicts(folder: Path) -> Outcomes:
    """Reads the output of `unittest -v`. Each rank has a file, and their verdicts are joined."""
    verdicts: dict[str, set[str]] = {}
    for log in folder.glob("*.log"):
        _, *parts = TEST_HEADER.split(log.read_text(errors="replace"))
        for test, text in zip(parts[::2], parts[1::2]):
            found = VERDICT.search(text)
            verdicts.setdefault(test, set()).add(found[1] if found else "no verdict")
    return {test: ", ".join(sorted(words)) for test, words in verdicts.items()}


def cpython_cases(_build: Path) -> list[Case]:
    return [
        Case(module, [SYSTEM_PYTHON, "-m", "test", "-v", f"test_{module}"], read_verdicts, 900)
        for module in CPYTHON_MODULES
    ]


def fetch_mpi4py_tests(python: Path, build: Path) -> Path:
    """Takes the tests of the very version that is installed."""
    question = "import mpi4py; print(mpi4py.__version__)"
    version = subprocess.check_output([python, "-c", question], text=True).strip()
    checkout = build / "harmless" / f"mpi4py-{version}"
    if not checkout.exists():
        clone = ["git", "clone", "--quiet", "--depth", "1", "--branch", version]
        subprocess.run([*clone, MPI4PY_REPOSITORY, checkout], check=True)
    return checkout / "test"


def mpi4py_cases(build: Path) -> list[Case]:
    """Every module runs on two ranks of each MPI that `./dev mpis` has installed."""
    log_by_rank = 'exec "$@" 2>"rank-${OMPI_COMM_WORLD_RANK:-$PMI_RANK}.log"'
    cases = []
    for programs in sorted(build.glob("mpis/*/bin")):
        python = programs / "python"
        tests = fetch_mpi4py_tests(python, build)
        launch = [str(programs / "mpiexec"), "-n", "2", "sh", "-c", log_by_rank, "sh", str(python)]
        environment = {
            "PATH": f"{programs}:{os.environ['PATH']}",
            "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
        }
        for module in sorted(tests.glob("test_*.py")):
            name = f"{programs.parent.name} {module.stem}"
            command = [*launch, str(tests / "main.py"), "-v", module.stem]
            cases.append(Case(name, command, read_verdicts, 120, environment))
    return cases
