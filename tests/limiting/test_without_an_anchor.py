"""Games in which no state is reached by every policy: the bounds that settle their ties."""

import random
from fractions import Fraction

import numpy as np
import pytest

import markovgames as mg
from markovgames.limiting import block_payoffs


def staying_game(seed, successors, start):
    """In each state the first action stays put, and the other moves at random."""
    rng, moves = random.Random(seed), np.zeros((5, 2, 5), object)
    for state in range(5):
        moves[state, 0, state] = 1
        weights = [rng.randint(1, 5) for _ in range(successors)]
        for weight in weights:
            moves[state, 1, rng.randrange(5)] += Fraction(weight, sum(weights))
    rewards = [[[Fraction(rng.randint(-9, 9), rng.choice([1, 3])) for _ in "ab"]] for _ in moves]
    return mg.MarkovGame.from_arrays(rewards, moves).with_initial(start)


@pytest.mark.parametrize("start", ["s0", {"s0": "1/7", "s3": "6/7"}])
@pytest.mark.parametrize("successors", [1, 3])
def test_payoffs_residues_and_denominators_match_single_solves(successors, start, path):
    for seed in range(3):
        game = staying_game(seed, successors, start)
        limiting = mg.limiting_game(game)
        table, (system,) = limiting.table, limiting.table.payoffs.systems
        assert system.anchor is None
        solved = [mg.evaluate(game, policy).payoffs[0] for policy in limiting]
        assert [payoff for (payoff,) in limiting.values()] == solved
        assert max(payoff.denominator for payoff in solved) <= system.denominator
        for prime in 3, 7, 2**31 - 1:  # a small prime divides many weights that are not 0
            times, rewards = block_payoffs.residues(system, table.grid, 0, prime, 1).tolist()
            for payoff, time, reward in zip(solved, times, rewards, strict=True):
                assert (payoff.numerator * time - payoff.denominator * reward) % prime == 0
        assert all(time % prime for time in times)
        ranks = table.ranks(0, np.arange(len(solved))).tolist()
        assert [sorted(ranks).index(r) for r in ranks] == [sorted(solved).index(x) for x in solved]
