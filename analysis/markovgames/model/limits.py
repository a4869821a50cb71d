"""Every limit on the size of an input or a job. docs/limits.md explains them."""

import math

from markovgames.model.errors import TooLargeError

FILE_BYTES = 256 * 2**20
AGENTS = 100
STATES = 1_000_000
JOINT_ACTIONS = 5_000_000  # over all states
PARAMETERS = 100

DIGITS = 10_000
EXPRESSION_LENGTH = 50_000
NESTING = 50
DEGREE = 100
TERMS = 10_000

TABLE_CELLS = 2**27  # policies times distinct payoffs, held in memory
STREAMED_POLICIES = 2**32
SYMBOLIC_POLICIES = 2**16
PRINTED_ROWS = 100_000
DENSE_STATES = 10_000  # in one dense linear solve
SEARCH_ENTRIES = 5_000_000
ENUMERATED_POLICIES = 2**36  # of the other agents, in a search with no limit set
STEPS = 10**12  # in one learning run
LEARNED_NUMBERS = 2**27  # probabilities or Q-values, with every state as wide as the widest


def spelled(count: int) -> str:
    """A count for a message: in full while it is readable."""
    if count < 10**15:
        return f"{count:,}"
    exponent = math.log10(count)
    return f"about {10 ** (exponent % 1):.1f}e{int(exponent)}"


def require_within(count: int, limit: int, what: str, advice: str = "") -> None:
    """Refuse `count` of `what` if that is past `limit`."""
    if count > limit:
        message = f"{spelled(count)} {what} are past the limit of {spelled(limit)}"
        raise TooLargeError(f"{message}; {advice}" if advice else message)
