"""Print pytorch.json: where PyTorch's optimizers and schedulers go, in float64."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import optim
from torch.optim import lr_scheduler

torch.set_default_dtype(torch.float64)
SIZE, STEPS = 11, 40

RULES: dict[str, Callable[..., optim.Optimizer]] = {
    "sgd": partial(optim.SGD),
    "sgd decay": partial(optim.SGD, weight_decay=0.1),
    "sgd dampening": partial(optim.SGD, momentum=0.8, dampening=0.3, weight_decay=0.1),
    "sgd nesterov": partial(optim.SGD, momentum=0.8, nesterov=True, weight_decay=0.1),
    "adagrad": partial(optim.Adagrad),
    "adagrad options": partial(optim.Adagrad, lr_decay=0.1, initial_accumulator_value=2, eps=1e-3, weight_decay=0.1),
    "rmsprop": partial(optim.RMSprop),
    "rmsprop centered": partial(optim.RMSprop, centered=True),
    "rmsprop momentum": partial(optim.RMSprop, alpha=0.95, momentum=0.5, weight_decay=0.1),
    "rmsprop both": partial(optim.RMSprop, centered=True, momentum=0.5, eps=1e-3),
    "adadelta": partial(optim.Adadelta),
    "adadelta options": partial(optim.Adadelta, rho=0.5, eps=1e-2, weight_decay=0.1),
    "adam": partial(optim.Adam),
    "adam options": partial(optim.Adam, betas=(0.5, 0.9), eps=1e-2, weight_decay=0.1),
    "amsgrad": partial(optim.Adam, betas=(0.9, 0.5), amsgrad=True),
    "adamw": partial(optim.AdamW),
    "adamw exempt": lambda p, lr: optim.AdamW(
        [{"params": p[:2] + p[5:10]}, {"params": p[2:5] + p[10:], "weight_decay": 0}], lr=lr, weight_decay=0.5
    ),
    "nadam": partial(optim.NAdam),
    "nadam options": partial(optim.NAdam, momentum_decay=0.1, weight_decay=0.1),
    "nadam decoupled": partial(optim.NAdam, weight_decay=0.1, decoupled_weight_decay=True),
}
SCHEDULES: dict[str, Callable[..., Any]] = {
    "step": partial(lr_scheduler.StepLR, step_size=7, gamma=0.5),
    "exponential": partial(lr_scheduler.ExponentialLR, gamma=0.9),
    "cosine": partial(lr_scheduler.CosineAnnealingLR, T_max=STEPS, eta_min=0.01),
    "onecycle": partial(lr_scheduler.OneCycleLR, max_lr=0.1, total_steps=STEPS, pct_start=0.33, cycle_momentum=False),
}


def end_point(rule: Callable[..., optim.Optimizer]) -> list[float]:
    """Minimize the sum of (i + 1)/2 x_i^2 + sin(x_i) from x_i = 1 - i/4."""
    x = [torch.tensor(1 - i / 4, requires_grad=True) for i in range(SIZE)]
    optimizer = rule(x, lr=0.02)
    for _ in range(STEPS):
        for i, entry in enumerate(x):
            entry.grad = ((i + 1) * entry + entry.cos()).detach()
        optimizer.step()
    return [entry.item() for entry in x]


def rates(schedule: Callable[..., Any]) -> list[float]:
    optimizer = optim.SGD([torch.zeros(1)], lr=0.1)
    scheduler, seen = schedule(optimizer), []
    for _ in range(STEPS):
        seen.append(optimizer.param_groups[0]["lr"])
        optimizer.step()
        scheduler.step()
    return seen


rows = {name: end_point(rule) for name, rule in RULES.items()} | {name: rates(s) for name, s in SCHEDULES.items()}
print("{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in rows.items()) + "\n}")
