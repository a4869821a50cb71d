"""The one type for chains, MDPs, matrix games, team games and Markov games."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Unpack

from markovgames.algebra.fields import Number
from markovgames.algebra.parameters import Parameters
from markovgames.algebra.rational_functions import formulas_among
from markovgames.display import Displayed
from markovgames.errors import InputError
from markovgames.games.assumptions import require_defined_near
from markovgames.games.model import Model
from markovgames.games.near_limits import approaching
from markovgames.games.new_parameters import symbols_in
from markovgames.games.revision import declaring, revised_game, substituted, without_unused
from markovgames.games.substitution import fixed_values
from markovgames.games.validation import Settings


@dataclass(frozen=True, repr=False, eq=False)
class MarkovGame(Model, Displayed):
    """A finite Markov game. Build one with `load`, or with one of the `from_` methods.

    `actions[s][k]` names the actions of agent k in state s. The fields `outcomes`, `discounts`
    and `start` hold the library's own number types; `reward`, `transition`, `discount` and
    `initial` give the same as fractions or sympy expressions.
    """

    def substitute(self, values: Mapping[Any, Any] | None = None, /, **more: object) -> MarkovGame:
        """The game with some parameters fixed, validated afresh. Ends of a range are allowed.

        Values that break a constraint are refused.

        Parameters
        ----------
        values, more
            The value of each parameter to fix, by name or sympy symbol, or as keywords.

        Examples
        --------
        >>> import markovgames as mg
        >>> mg.load("vrancx-parametric").substitute(r="1/3").parameters
        ()
        """
        fixed = fixed_values(self.parameters, {**(values or {}), **more})
        return _defined(substituted(self, fixed)) if fixed else self

    def near(self, **limit: object) -> MarkovGame:
        """The game for all values of one parameter that are close enough to an end of its range.

        Equilibria and optimal policies are those that hold for all such values, and numbers are
        their limits. Where a discount tends to 1, values are per step. Other parameters stay free.

        Parameters
        ----------
        limit
            One parameter with the end that it approaches. `discount=1` first gives all agents a
            symbolic discount, unless they share one already.

        Returns
        -------
        MarkovGame

        Examples
        --------
        >>> import markovgames as mg
        >>> mg.solve(mg.load("taxicab").near(discount=1)).value
        Fraction(1588, 119)
        """
        if len(limit) != 1:
            raise InputError("name one parameter and the end of its range, as in near(eps=0)")
        ((name, value),) = limit.items()
        game, names = self, [parameter.name for parameter in self.parameters]
        if name == "discount" and name not in names:
            shared = {str(discount) for discount in self.discounts or ()}
            if len(shared) == 1 and min(shared) in names:
                name = min(shared)
            else:
                game = self.with_discount(name)
        return _defined(approaching(game, name, value))

    def with_discount(self, discount: object) -> MarkovGame:
        """The game with another discount: one, one per agent, or None for average reward.

        A new symbol, in text or from sympy, becomes a parameter that ranges over (0, 1). A
        parameter that only the old discount used is removed.

        Examples
        --------
        >>> import markovgames as mg
        >>> mg.load("taxicab").with_discount(0.9).discount
        (Fraction(9, 10),)
        >>> mg.load("taxicab").with_discount("d").discount
        (d,)
        """
        game = declaring(self, discount)
        old_names = symbols_in([str(old) for old in formulas_among(self.discounts or ())])
        game = game.revised(game.parameters, discount=discount)
        return without_unused(game, old_names, self.discounts)

    def with_memory(self, length: int) -> MarkovGame:
        """The game whose states also record the last joint actions that were played.

        There is a state for each old state and each history that can lead to it. No history is
        empty, so the start is kept only if its states have one possible history each. Claims
        are not kept.

        Parameters
        ----------
        length : int
            How many joint actions are remembered.

        Returns
        -------
        MarkovGame

        Examples
        --------
        >>> import markovgames as mg
        >>> mg.load("prisoners-dilemma").with_memory(1).states
        ('CC', 'CD', 'DC', 'DD')
        """
        from markovgames.games.memory import remembering

        if self.before_errors is not None:
            source, chance = self.before_errors
            return source.with_memory(length).with_errors(chance)
        return remembering(self, length, MarkovGame)

    def with_errors(self, chance: object) -> MarkovGame:
        """The game in which each agent sometimes plays one of its other actions, at random.

        The actions of the new game are those intended. Rewards, transitions and memory follow
        those played, whether `with_memory` comes before or after. Claims are not kept.

        Parameters
        ----------
        chance : number, text or sympy expression
            The probability of an error, independently for each agent and step. A new symbol
            becomes a parameter that ranges over (0, 1).

        Returns
        -------
        MarkovGame

        Examples
        --------
        >>> import markovgames as mg
        >>> game = mg.load("prisoners-dilemma").with_memory(1).with_errors("eps")
        >>> game.transition("CC", ["C", "C"])["DD"]
        eps**2
        """
        from markovgames.games.trembles import trembling

        return trembling(self, chance)

    def with_horizon(self, steps: int) -> MarkovGame:
        """The game that ends after a number of steps, with a state "s@t" for state s at step t.

        Steps count from 0. Payoffs are total rewards, unless the game has a discount. A game with
        no start begins in any state of step 0, with equal chances. Claims are not kept.

        Parameters
        ----------
        steps : int
            How many steps are played, at most.

        Returns
        -------
        MarkovGame

        Examples
        --------
        >>> import markovgames as mg
        >>> mg.solve(mg.load("taxicab").with_horizon(2)).values["A@0"]
        Fraction(71, 4)
        """
        from markovgames.games.horizon import cut_off

        if self.before_errors is not None:
            source, chance = self.before_errors
            return source.with_horizon(steps).with_errors(chance)
        return cut_off(self, steps, MarkovGame)

    def with_initial(self, initial: object) -> MarkovGame:
        """The game with another start: a state, probabilities by state, or None for no start.

        Examples
        --------
        >>> import markovgames as mg
        >>> mg.load("taxicab").with_initial("B").initial
        {'B': Fraction(1, 1)}
        """
        return self.revised(self.parameters, initial=initial)

    def revised(
        self,
        parameters: Parameters,
        convert: Callable[[Number], Number] = lambda x: x,
        **changes: Unpack[Settings],
    ) -> MarkovGame:
        """The game with `convert` applied to each number, and with other settings, validated."""
        return revised_game(self, parameters, convert, changes)

    def __eq__(self, other: object) -> bool:
        """By content, so that a game equals its own file, whatever its subclass."""
        if not isinstance(other, MarkovGame):
            return NotImplemented
        return all(
            getattr(self, f.name) == getattr(other, f.name) for f in fields(self) if f.compare
        )

    def __hash__(self) -> int:
        return hash((self.agents, len(self.states), self.states[:100], self.actions[:100]))

    def __repr__(self) -> str:
        return f"<MarkovGame {self.title!r}: {len(self.agents)} agents, {len(self.states)} states>"


def _defined(game: MarkovGame) -> MarkovGame:
    if game.approach:
        require_defined_near(game)
    return game
