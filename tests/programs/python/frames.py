"""Sleeps and computes in frames of each kind. A comment names each line that a test looks for."""

import asyncio
import functools
import sys
import threading
import time


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return function(*arguments)

    return wrapper


class Mesh:
    """Not a class:
class Decoy:
    """

    def __init__(self):
        time.sleep(0.01)  # in the constructor

    @logged
    def relax(self):  # the method
        def cell():
            total = sum(
                range(10)
            )
            time.sleep(0.01 + 0 * total)  # in the inner function

        cell()


def größe():
    for _ in range(2):
        time.sleep(0.01)  # in the generator
        yield


async def task():
    await asyncio.sleep(0)
    time.sleep(0.01)  # in the coroutine


def compute():
    end = time.thread_time() + 0.3
    while time.thread_time() < end:
        sum(number * number for number in range(1000))


def recurse(depth):
    return recurse(depth - 1) if depth > 0 else time.sleep(0.01)


def make_functions(count):
    for number in range(count):
        names = {"time": time}
        exec(compile(f"def made_{number}(): time.sleep(1e-6)", "made.py", "exec"), names)
        names[f"made_{number}"]()


def main():
    Mesh().relax()
    list(größe())
    asyncio.run(task())
    recurse(900)
    make_functions(int(sys.argv[1]))
    thread = threading.Thread(target=compute)
    thread.start()
    thread.join()


main()
