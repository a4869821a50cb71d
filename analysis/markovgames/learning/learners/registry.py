"""The learners by name."""

from markovgames.errors import unknown
from markovgames.games.game import MarkovGame
from markovgames.learning.learners.automata import Automata
from markovgames.learning.learners.learner import Learner
from markovgames.learning.learners.minimax_q import MinimaxQ
from markovgames.learning.learners.q_learning import QLearning

_ALL: tuple[Learner, ...] = Automata(), QLearning(), MinimaxQ()
LEARNERS = {learner.name: learner for learner in _ALL}


def learner_for(game: MarkovGame, algorithm: str) -> Learner:
    """The learner of that name. An unknown name is met only with those that fit the game."""
    if algorithm not in LEARNERS:
        fitting = [name for name, learner in LEARNERS.items() if learner.fits(game)]
        raise unknown("algorithm", algorithm, fitting)
    LEARNERS[algorithm].require_fit(game)
    return LEARNERS[algorithm]
