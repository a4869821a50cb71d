from markovgames.limiting.limiting_game import limiting_game
def pure_equilibria(game, view="agent", **k):
    return limiting_game(game, view).equilibria()
