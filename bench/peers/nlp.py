"""Ipopt with MUMPS, through CasADi. Limits on one variable are given to it as bounds."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from timing import Array, Solver

if TYPE_CHECKING:
    from casadi import SX


@dataclass
class Program:
    """Blocks of variables and of constraints, each with its limits."""

    objective: Any = None
    variables: list[Any] = field(default_factory=list)
    constraints: list[Any] = field(default_factory=list)
    numbers: dict[str, list[Array]] = field(default_factory=lambda: {key: [] for key in ("x0", "lbx", "ubx", "lbg", "ubg")})

    def record(self, size: int, **blocks: ArrayLike) -> None:
        for key, block in blocks.items():
            self.numbers[key].append(np.broadcast_to(np.asarray(block, dtype=float), size))

    def variable(self, size: int, start: ArrayLike = 0.0, lower: ArrayLike = -np.inf, upper: ArrayLike = np.inf) -> "SX":
        import casadi

        self.record(size, x0=start, lbx=lower, ubx=upper)
        self.variables.append(casadi.SX.sym(f"v{len(self.variables)}", size))
        return self.variables[-1]

    def require(self, g: "SX", lower: float = 0.0, upper: float = 0.0) -> None:
        self.record(g.numel(), lbg=lower, ubg=upper)
        self.constraints.append(g)

    def solver(self, options: dict[str, Any]) -> Callable[[], Array]:
        import casadi

        problem = {"x": casadi.vcat(self.variables), "f": self.objective, "g": casadi.vcat(self.constraints)}
        ipopt = casadi.nlpsol("peer", "ipopt", problem, {"ipopt": {"print_level": 0, "sb": "yes"} | options, "print_time": False})
        arguments = {key: casadi.DM(np.concatenate(blocks)) for key, blocks in self.numbers.items() if blocks}

        def solve() -> Array:
            minimum = float(ipopt(**arguments)["f"])
            if not ipopt.stats()["success"]:
                raise RuntimeError(ipopt.stats()["return_status"])
            return np.array([minimum])

        return solve


def limits(size: int, lower: float, upper: float, fixed: dict[int, float]) -> tuple[Array, Array]:
    below, above = np.full(size, float(lower)), np.full(size, float(upper))
    for place, value in fixed.items():
        below[place] = above[place] = value
    return below, above


def mean_of_ends(v: "SX") -> "SX":
    return (v[1:] + v[:-1]) / 2


def chain(ca: ModuleType, p: Program) -> None:
    n = 10000
    t = np.linspace(0, 1, n + 1)
    x = p.variable(n + 1, 8 * t * (t / 2 - 0.25) + 1, *limits(n + 1, -np.inf, np.inf, {0: 1, n: 3}))
    u = p.variable(n + 1, 8 * (t - 0.25))
    arc = ca.sqrt(1 + u**2)
    p.objective = ca.sum1(mean_of_ends(x * arc)) / n
    p.require(x[1:] - x[:-1] - mean_of_ends(u) / n)
    p.require(ca.sum1(mean_of_ends(arc)) / n - 4)


def film(ca: ModuleType, p: Program) -> None:
    n = 150
    t = np.linspace(0, 1, n + 1)
    lower, upper = 0.5 - 8 * np.add.outer((t - 0.5) ** 2, (t - 0.4) ** 2), np.full((n + 1, n + 1), np.inf)
    for side in lower, upper:
        side[[0, n], :] = 0
        side[:, [0, n]] = (t * (1 - t))[:, None]
    v = ca.reshape(p.variable(lower.size, 0, lower.ravel("F"), upper.ravel("F")), n + 1, n + 1)
    down, across = n * (v[1:, 1:] - v[:-1, 1:]), n * (v[1:, 1:] - v[1:, :-1])
    p.objective = ca.sum1(ca.vec(ca.sqrt(1 + down**2 + across**2))) / n**2


def oscillator(ca: ModuleType, p: Program) -> None:
    n = 20000
    h = 10 / n
    x = p.variable(n + 1, 0, *limits(n + 1, -0.25, np.inf, {0: 0}))
    y = p.variable(n + 1, 0, *limits(n + 1, -np.inf, np.inf, {0: 1}))
    u = p.variable(n, 0, -1, 1)
    p.objective = h * ca.sum1(x[1:] ** 2 + y[1:] ** 2 + u**2)
    p.require(x[1:] - x[:-1] - h * ((1 - y[:-1] ** 2) * x[:-1] - y[:-1] + u))
    p.require(y[1:] - y[:-1] - h * x[:-1])


def rocket(ca: ModuleType, p: Program) -> None:
    n = 3200
    t = np.linspace(0, 1, n + 1)
    h = p.variable(n + 1, 1, *limits(n + 1, 1, np.inf, {0: 1}))
    v = p.variable(n + 1, t * (1 - t), *limits(n + 1, 0, np.inf, {0: 0}))
    m = p.variable(n + 1, 1 - 0.4 * t, *limits(n + 1, 0.6, 1, {0: 1, n: 0.6}))
    thrust, step = p.variable(n + 1, 1.75, 0, 3.5), p.variable(1, 1 / n, 0)
    p.objective = -h[n]
    for state, rate in (h, v), (v, (thrust - 310 * v**2 * ca.exp(-500 * (h - 1))) / m - 1 / h**2), (m, -2 * thrust):
        p.require(state[1:] - state[:-1] - step * mean_of_ends(rate))


def transport(ca: ModuleType, p: Program) -> None:
    n = 150
    i = np.arange(1, n + 1)
    plan = ca.reshape(p.variable(n * n, 1 / n, 0), n, n)
    p.objective = ca.sum1(ca.vec(plan * (np.subtract.outer(i, i) / n) ** 2 + 0.1 * plan * ca.log(plan)))
    p.require(ca.sum2(plan) - 2 * i / (n + 1))
    p.require(ca.sum1(plan).T - 1)


def valleys(ca: ModuleType, p: Program) -> None:
    n = 50000
    x = p.variable(n, np.tile([-1.2, 1], n // 2))
    p.objective = ca.sum1(100 * (x[:-1] ** 2 - x[1:]) ** 2 + (x[:-1] - 1) ** 2)
    a, b, c = x[:-2], x[1:-1], x[2:]
    p.require(3 * b**3 + 2 * c - 8 + ca.sin(b - c) * ca.sin(b + c) + 4 * b - a * ca.exp(a - b))


def large(name: str, with_setup: bool) -> Solver:
    """One of the problems of large/, at a tolerance that gives the digits that optmath does."""
    import casadi

    def set_up() -> Callable[[], Array]:
        p = Program()
        {build.__name__: build for build in (chain, film, oscillator, rocket, transport, valleys)}[name](casadi, p)
        return p.solver({"tol": 1e-12, "bound_relax_factor": 0})

    return (lambda: set_up()()) if with_setup else set_up()


def typed(objective: str, constraints: list[str], variables: list[str], start: Array) -> Solver:
    """A problem of plain formulas, with Ipopt's default options."""
    import casadi
    from threadpoolctl import threadpool_limits

    p, lower, upper = Program(), np.full(len(start), -np.inf), np.full(len(start), np.inf)
    x = p.variable(len(start), start, lower, upper)  # the limits are views, and are filled in below
    names = {name: getattr(casadi, name) for name in re.findall(r"([a-z]\w*)\(", " ".join([objective, *constraints]))}
    names |= dict(zip(variables, casadi.vertsplit(x), strict=True))

    def parse(text: str) -> "SX":
        return casadi.SX(eval(text.replace("^", "**"), {"pi": np.pi} | names))

    p.objective = parse(objective)
    for constraint in constraints:
        left, relation, right = re.split(r" (<=|>=|=) ", constraint)
        if left in variables and not re.search("x", right):
            j = variables.index(left)
            lower[j] = lower[j] if relation == "<=" else max(lower[j], float(right))
            upper[j] = upper[j] if relation == ">=" else min(upper[j], float(right))
        else:
            p.require(parse(left) - parse(right), -np.inf if relation == "<=" else 0, np.inf if relation == ">=" else 0)
    solve = p.solver({})
    threadpool_limits(1)  # at these sizes, threads make Ipopt several times slower
    return solve
