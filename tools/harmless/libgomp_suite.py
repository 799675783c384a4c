"""GCC's tests of OpenMP, built with GCC for libgomp and with Clang for LLVM's runtime."""

import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from comparison import OUTPUT_FILE, Case, Outcomes

# Debian's gcc-12-source has this.
GCC_SOURCES = Path("/usr/src/gcc-12")

# Each entry is a compiler and the tests that it builds.
BUILDS = [
    ("gcc", "libgomp.c/*.c"),
    ("gcc", "libgomp.c-c++-common/*.c"),
    ("g++", "libgomp.c++/*.C"),
    ("gfortran", "libgomp.fortran/*.[fF]*"),
    ("clang", "libgomp.c/*.c"),
    ("clang", "libgomp.c-c++-common/*.c"),
]

# Tests name their options and variables in comments. An option with a condition is left out.
OPTIONS = re.compile(r'\{ dg-(?:additional-)?options "([^"]*)" \}')
VARIABLES = re.compile(r'\{ dg-set-target-env-var (\w+) "([^"]*)" \}')
THREAD_NUMBER = re.compile(r"Thread +\d+")


def unpack_tests(build: Path) -> Path:
    folder = build / "harmless" / "libgomp"
    if not folder.exists():
        folder.mkdir(parents=True)
        archive = next(GCC_SOURCES.glob("gcc-*.tar.xz"))
        members = ["--strip-components=3", "--wildcards", "*/libgomp/testsuite"]
        subprocess.run(["tar", "-xf", archive, "-C", folder, *members], check=True)
    return folder


def read_output(folder: Path) -> Outcomes:
    """Any thread may get a piece of work, and print first. waitscope's own lines are left out."""
    text = (folder / OUTPUT_FILE).read_text(errors="replace")
    lines = THREAD_NUMBER.sub("Thread", text).splitlines()
    own = sorted(line for line in lines if not line.startswith("waitscope: "))
    return {"program": "output:" + "\n".join(own)}


def build_case(compiler: str, source: Path) -> Case | None:
    """Returns None for a file that is no program by itself, or that the compiler refuses."""
    text = source.read_text(errors="replace")
    program = source.with_name(f"{compiler}-{source.name.replace('.', '-')}")
    refusal = program.with_suffix(".refused")
    if not program.exists() and not refusal.exists():
        options = " ".join(OPTIONS.findall(text)).split()
        command = [compiler, "-O1", "-w", "-fopenmp", *options, str(source), "-lm"]
        with tempfile.TemporaryDirectory() as modules:
            built = subprocess.run([*command, "-o", program], cwd=modules, capture_output=True)
        if built.returncode != 0:
            refusal.write_bytes(built.stderr)
    if not program.exists():
        return None
    name = f"{compiler} {source.parent.name}/{source.name}"
    return Case(name, [str(program)], read_output, 60, dict(VARIABLES.findall(text)))


def libgomp_cases(build: Path) -> list[Case]:
    tests = unpack_tests(build)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        builds = [
            pool.submit(build_case, compiler, source)
            for compiler, pattern in BUILDS
            for source in sorted(tests.glob(pattern))
        ]
    return [case for built in builds if (case := built.result())]
