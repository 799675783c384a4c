"""Trains a small model with DDP on the CPU. The ranks' shards have images of different sizes.

    torchrun --nproc-per-node 2 training.py [even]
"""

import sys

import torch
import torch.distributed as dist


class Images:
    def __init__(self, sizes: list[int]) -> None:
        self.sizes = sizes

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int) -> torch.Tensor:
        image = torch.rand(1, 3, self.sizes[index], self.sizes[index])
        return torch.nn.functional.adaptive_avg_pool2d(image, 16).flatten()


def shard_of(sizes: list[int], rank: int, ranks: int) -> list[int]:
    if "even" in sys.argv:
        return sizes[rank::ranks]
    length = len(sizes) // ranks
    return sizes[rank * length : (rank + 1) * length]


def main() -> None:
    dist.init_process_group("gloo")
    sizes = [128] * 1600 + [512] * 1600
    data = Images(shard_of(sizes, dist.get_rank(), dist.get_world_size()))
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(768, 10))
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    for batch in torch.utils.data.DataLoader(data, batch_size=32, shuffle=True):
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()
    dist.barrier()
    dist.destroy_process_group()


main()
