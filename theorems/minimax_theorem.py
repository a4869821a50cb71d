"""The minimax theorem of von Neumann, on which Littman's matrix games rest:

    max over x of min over y of x A y  =  min over y of max over x of x A y

The two sides are solved separately, the second as the column player's own game.
"""

import numpy as np
from hypothesis import given

import markovgames as mg
from markovgames.strategies import matrix_games


@given(matrix_games(max_actions=6))
def test_the_maximin_equals_the_minimax(matrix):
    entries = np.array(matrix)
    x, y = mg.minimax(entries).row, mg.minimax(-entries.T).row
    assert sum(x) == sum(y) == 1
    assert min(x + y) >= 0
    assert min(np.array(x) @ entries) == max(entries @ np.array(y))
