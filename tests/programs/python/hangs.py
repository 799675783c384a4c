"""Scripts that never end, or only once a file named "stop" exists."""

import multiprocessing
import os
import sys
import time
import warnings


def spin():
    while True:
        sum(range(1000))


def read_input():
    os.mkfifo("input")
    with open("input") as file:
        return file.read()


def task(kind):
    return {"spin": spin, "read": read_input, "rest": lambda: time.sleep(0.002)}[kind]()


def pool(kind):
    with multiprocessing.get_context("fork").Pool(2) as workers:
        workers.map(task, ["rest", kind], chunksize=1)


def busy():
    while not os.path.exists("stop"):
        with multiprocessing.get_context("fork").Pool(2) as workers:
            for _ in range(20):
                workers.map(task, ["rest"] * 8)


def gloo():
    import torch
    import torch.distributed as dist

    dist.init_process_group("gloo")
    dist.barrier()
    if dist.get_rank() == 1:
        spin()
    dist.all_reduce(torch.ones(4))


def forks():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(3):
            time.sleep(0.3)
            if os.fork() == 0:
                os._exit(0)
            os.wait()
    print(len(caught), "warnings")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
