"""What a search for a counterexample covered, and what it found."""

from dataclasses import asdict, replace

from markovgames.rendering import phrases
from markovgames.rendering.document import Parts, Record, Style, Table, say, table_of
from markovgames.rendering.layouts import markov_game
from markovgames.verification.campaign import Campaign


def sheet(result: Campaign, style: Style) -> Table:
    found = 0 if result.counterexample is None else 1
    counts = {"games": result.games, **result.coverage, "counterexamples": found}
    family = result.family
    sizes = [
        f"{getattr(family, f'min_{n}')} to {getattr(family, f'max_{n}')} {n}"
        for n in ("states", "agents", "actions")
    ]
    if family.max_policies:
        sizes.append(f"at most {family.max_policies:,} policies")
    if family.discount is not None:
        sizes.append(f"discount {family.discount}")
    kinds = [kind for kind in (family.assume, family.kind) if kind not in (None, "none")]
    games = " ".join(["random", *map(str, kinds), "games"])
    caption = f"Coverage of {games} with {phrases.in_words(sizes)}. The seed is {result.seed}."
    rows = [(name.replace("_", " "), count) for name, count in counts.items()]
    return table_of(["covered", "count"], rows, "l", caption)


def document(result: Campaign, style: Style) -> Parts:
    claim, games = result.claim, result.games
    if claim == "Theorem 3":
        claim = phrases.credited(claim)
    if result.counterexample is None:
        yield say(f"No counterexample to {claim} in {phrases.counted(games, 'game')}.")
    else:
        yield say(f"Game {games:,} is a counterexample to {claim}. It is shown after shrinking.")
        yield from markov_game.document(replace(result.counterexample, title=""), style)
        if result.explanation:
            yield say(result.explanation)
    yield sheet(result, style)


def data(result: Campaign, style: Style) -> Record:
    game = result.counterexample
    return {
        "claim": result.claim,
        "seed": result.seed,
        "family": asdict(result.family),
        "games": result.games,
        **result.coverage,
        "counterexample": game and markov_game.data(game, style),
        "explanation": result.explanation,
    }
