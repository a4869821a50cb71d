"""The payoffs of a table, where a total reward may come to rest without ending."""

from markovgames.games.criteria.total_reward import may_never_end
from markovgames.games.game import MarkovGame
from markovgames.limiting.payoff_table import Payoffs
from markovgames.mdp.recursive_form import recursive_form


class _RestingPayoffs(Payoffs):
    """The elimination runs on the recursive form, which has the same policies and payoffs."""

    def __init__(self, game: MarkovGame) -> None:
        super().__init__(recursive_form(game).game)
        self.game = game


def table_payoffs(game: MarkovGame) -> Payoffs:
    return _RestingPayoffs(game) if may_never_end(game.criterion) else Payoffs(game)
