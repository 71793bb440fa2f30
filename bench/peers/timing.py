"""What a peer's function returns: the solver to time."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = "NDArray[np.float64]"


class Timed(NamedTuple):
    """An answer from a solver that keeps its own time, to leave out its wrapper's."""

    answer: "ArrayLike"
    seconds: float


# A solver that fails raises an exception.
Solver: TypeAlias = Callable[[], "ArrayLike | Timed"]
