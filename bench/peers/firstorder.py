"""PyTorch's fused Adam, in float64 on all cores."""

import torch
from timing import Array, Solver


def adam(x: Array, earlier: Array, grad: Array, rate: float, compared: int) -> Solver:
    parameters = torch.tensor(x)
    optimizer = torch.optim.Adam([parameters], lr=rate, fused=True)
    parameters.grad = torch.tensor(earlier)
    optimizer.step()
    parameters.grad = torch.tensor(grad)
    answer: Array = parameters.numpy()[:compared]  # a view, which each step updates

    def step() -> Array:
        optimizer.step()
        return answer

    return step
