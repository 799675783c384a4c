"""Trains with slow data: training.py ddp|buckets|groups|loader [WORKERS] [profile]."""

import contextlib
import sys
import time

import torch
import torch.distributed as dist


class Samples(torch.utils.data.Dataset):
    def __init__(self, is_slow):
        self.is_slow = is_slow

    def __len__(self):
        return 40

    def __getitem__(self, index):
        if self.is_slow:
            time.sleep(0.1)
        return torch.randn(256)


def train(model, is_slow, workers):
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    for batch in torch.utils.data.DataLoader(Samples(is_slow), batch_size=4, num_workers=workers):
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()


def late_in_pair():
    time.sleep(0.3)


def reduce_in_pairs():
    pairs = [dist.new_group([0, 1]), dist.new_group([2, 3])]
    for _ in range(10):
        if dist.get_rank() == 3:
            late_in_pair()
        dist.all_reduce(torch.ones(4), group=pairs[dist.get_rank() // 2])


def main(mode, workers="0", profiled=""):
    layers = 6 if mode == "buckets" else 1
    model = torch.nn.Sequential(*(torch.nn.Linear(256, 256) for _ in range(layers)))
    if mode == "loader":
        return train(model, True, int(workers))
    dist.init_process_group("gloo")
    if mode == "groups":
        reduce_in_pairs()
    else:
        model = torch.nn.parallel.DistributedDataParallel(model, bucket_cap_mb=0.25)
        with torch.profiler.profile(with_stack=True) if profiled else contextlib.nullcontext() as profile:
            train(model, dist.get_rank() == 1, int(workers))
        if profiled:
            profile.export_chrome_trace(f"rank-{dist.get_rank()}.json")
    # PyTorch may abort if the interpreter ends while gloo's threads still hold tensors.
    time.sleep(0.1)
    dist.destroy_process_group()


if __name__ == "__main__":
    main(*sys.argv[1:])
