"""Keeps the interpreter's frames changing, for samples to interrupt, until it forks and ends."""

import os
import signal
import sys
import threading
import time


def deep(depth):
    return 0 if depth == 0 else deep(depth - 1) + max(map(abs, (1, -1)))


def numbers(depth):
    yield from numbers(depth - 1) if depth > 0 else range(3)


class Thing:
    def __init__(self, depth):
        self.next = Thing(depth - 1) if depth > 0 else None

    def __del__(self):
        deep(2)


def churn(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        deep(400)
        sum(numbers(30))
        Thing(20)
        eval("deep(3)")
        sorted(range(20), key=deep)


# The interpreter's own handler writes to this pipe, at whatever instruction the signal comes.
reader, writer = os.pipe()
os.set_blocking(writer, False)
signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.0001, 0.0001)
churn(float(sys.argv[1]))
signal.setitimer(signal.ITIMER_REAL, 0)
if os.fork() == 0:
    churn(0.1)
    sys.exit()
assert os.wait()[1] == 0
for _ in range(3):
    threading.Thread(target=churn, args=(100,), daemon=True).start()
churn(0.2)
print("done")
