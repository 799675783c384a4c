"""What the recorder adds to Python: costs.py loop|calls|functions|training. Each part times itself."""

import resource
import sys
import time
from collections.abc import Callable


def at_depth(depth: int, work: Callable[[], None]) -> None:
    return work() if depth == 0 else at_depth(depth - 1, work)


def loop() -> None:
    def count() -> None:
        start = time.perf_counter()
        sum(number * 0.5 for number in range(20_000_000))
        print("seconds", time.perf_counter() - start)

    at_depth(20, count)


def calls() -> None:
    from mpi4py import MPI

    def meet() -> None:
        rounds = 300_000
        barrier = MPI.COMM_SELF.Barrier
        start = time.perf_counter()
        for _ in range(rounds):
            barrier()
        print("nanoseconds", (time.perf_counter() - start) / rounds * 1e9)

    at_depth(20, meet)


def functions() -> None:
    """Each new function makes a recorded call, so all of them are seen."""
    from mpi4py import MPI

    for number in range(300_000):
        exec(f"def made_{number}(): barrier()\nmade_{number}()", {"barrier": MPI.COMM_SELF.Barrier})
    print("peak", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def training() -> None:
    import torch

    torch.distributed.init_process_group("gloo")
    layers = [layer for _ in range(4) for layer in (torch.nn.Linear(256, 256), torch.nn.ReLU())]
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Sequential(*layers))
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    batch = torch.randn(256, 256)
    steps = []
    for _ in range(300):
        start = time.perf_counter()
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()
        steps.append(time.perf_counter() - start)
    if torch.distributed.get_rank() == 0:
        print("seconds", sum(steps[20:]))
    # PyTorch may abort if the interpreter ends while gloo's threads still hold tensors.
    time.sleep(0.1)
    torch.distributed.destroy_process_group()


globals()[sys.argv[1]]()
