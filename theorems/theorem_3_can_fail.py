"""The test of Theorem 3 can fail: a view that is broken on purpose is caught."""

import pytest

import markovgames as mg
from theorems.theorem_3 import equilibria


def automata_view(game, asleep=None, stubborn=False):
    """Policies that no automaton leaves. One state's may sleep; stubborn ones leave on a tie."""
    table = dict(mg.limiting_game(game, "automata").items())

    def leaves(policy, state, agent, action):
        play = (*policy[state][:agent], action, *policy[state][agent + 1 :])
        gain = table[mg.Policy({**policy, state: play})][agent] - table[policy][agent]
        return gain > 0 or (stubborn and gain == 0 and play != policy[state])

    return {
        policy
        for policy in table
        if not any(
            leaves(policy, state, agent, action)
            for state in policy.keys() - {asleep}
            for agent, actions in enumerate(game.actions[game.states.index(state)])
            for action in actions
        )
    }


@pytest.mark.parametrize(
    ("fault", "caught"), [({}, False), ({"asleep": "s1"}, True), ({"stubborn": True}, True)]
)
def test_only_a_broken_view_has_a_counterexample(fault, caught):
    def claim(game):
        return automata_view(game, **fault) == equilibria(game, "agent")

    assert bool(mg.find_counterexample(claim, 150, max_policies=50).counterexample) == caught
