"""Masses with a given net flow, in floats. These only guess; `share_bounds` checks the guesses.

Iteration is quick where a chain mixes quickly, as on a random graph. Elimination is quick where
the graph is narrow, as on a grid. Effort is counted in steps, and never by a clock.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.linalg import LinearOperator, bicgstab, splu

from markovgames import limits
from markovgames.algebra.array_types import Floats
from markovgames.chains.balance import Balance
from markovgames.chains.widths import width_of
from markovgames.execution.progress import abandonable, pulse

_NARROW = 2000  # if width**3 is at most this many times the states, elimination goes first
_ITERATED_FROM = 1000  # states; fewer are eliminated before numba has loaded
_SWEEPS = 3  # between looks at the residual
_SLOW = 0.5  # sweeps are given up if two rounds of them leave more of the residual than this
_PINS = 3

# From a net flow that sums to 0, and the residual to reach in the norm of the given order, to
# masses; or to None if the method fails.
Solve: TypeAlias = Callable[[Floats, float, float], Floats | None]


class Solver(NamedTuple):
    """`masses` are a first guess at the stationary ones. Elimination holds the state `pin`."""

    solve: Solve
    masses: Floats
    pin: int | None = None


def solvers(balance: Balance) -> Iterator[Solver]:
    """The methods worth trying, the likely cheapest first."""
    even = 1 / (balance.size * balance.leaving)
    if balance.size < _ITERATED_FROM:
        yield from _eliminations(balance, even, has_hubs=False)
        return
    yield Solver(partial(_by_sweeps, balance), even)
    width = width_of(balance.chain)
    is_narrow = width.states**3 <= _NARROW * balance.size
    if not is_narrow:
        yield Solver(partial(_by_krylov, balance), even)
    if width.states <= limits.FACTORED_WIDTH:
        yield from _eliminations(balance, even, has_hubs=width.hubs > 0)


def _by_sweeps(balance: Balance, side: Floats, accuracy: float, order: float) -> Floats | None:
    """Gauss-Seidel, for as long as it gains quickly."""
    from markovgames.chains.sweep_kernel import sweep

    rates, holding = balance.rates, 1 / balance.leaving
    starts, targets = (
        indices.astype(np.int32, copy=False).view(np.uint32)
        for indices in (rates.indptr, rates.indices)
    )
    masses, lacking = np.zeros(balance.size), side.copy()
    lengths = [math.inf, math.inf]
    while True:
        pulse()
        for _ in range(_SWEEPS):
            sweep(starts, targets, rates.data, holding, masses, lacking)
        if np.linalg.norm(lacking, order) <= accuracy:
            return masses
        lengths.append(math.sqrt(np.square(lacking).sum()))
        if not lengths[-1] < _SLOW * lengths[-3]:
            return None


def _by_krylov(balance: Balance, side: Floats, accuracy: float, order: float) -> Floats | None:
    """BiCGSTAB on the flows. Adding their mean makes the singular system a regular one."""
    size, holding = balance.size, 1 / balance.leaving
    scale = abs(side).max()  # scipy's test for a breakdown is absolute
    if not scale:
        return side

    def apply(flows: Floats) -> Floats:
        pulse()
        return flows - balance.inflow(flows * holding) + float(flows.mean())

    operator = LinearOperator((size, size), apply, dtype=np.float64)
    wanted = accuracy / scale / (math.sqrt(size) if order == 1 else 1)
    flows = np.zeros(size)
    for _ in range(3):  # a start from the last iterate gets past a breakdown
        flows, status = bicgstab(
            operator, side / scale, flows, rtol=1e-12, atol=wanted, maxiter=limits.KRYLOV_STEPS
        )
        if status >= 0:
            break
    return None if status else flows * holding * scale


def _eliminations(balance: Balance, masses: Floats, has_hubs: bool) -> Iterator[Solver]:
    """The bounds are tight only if the state that is held is a busy one, so this looks for one."""
    for _ in range(30):
        masses = (masses + balance.inflow(masses) / balance.leaving) / 2
    pin = int(np.argmax(masses * balance.leaving))
    for _ in range(_PINS):
        try:
            solve = abandonable(partial(_factored, balance, pin, has_hubs))
        except RuntimeError:  # singular in floating point
            return
        masses = np.zeros(balance.size)
        masses[pin] = 1
        masses += solve(-balance.net(masses))
        yield Solver(solve, masses, pin)
        flows = np.nan_to_num(abs(masses) * balance.leaving)
        if flows.max() < 2 * flows[pin]:
            return
        pin = int(flows.argmax())


def _factored(balance: Balance, pin: int, has_hubs: bool) -> Callable[..., Floats]:
    others = np.delete(np.arange(balance.size), pin)
    system = (diags_array(balance.leaving) - balance.rates).tocsr()[others][:, others].T
    # The diagonal of an M-matrix serves for pivots. Minimum degree is slow beside a hub.
    factors = splu(
        system,
        permc_spec="COLAMD" if has_hubs else "MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        options={"SymmetricMode": not has_hubs},
    )

    def solve(side: Floats, *_: float) -> Floats:
        return np.insert(factors.solve(side[others]), pin, 0.0)

    return solve
