"""How a claim about a probability is tested, from independent seeded runs."""

from scipy.stats import binomtest

ERROR_RATE = 1e-6


def shows_more_than(probability, outcomes):
    """Were the true probability no higher, this would be true once in a million seeds at most."""
    outcomes = list(outcomes)
    return binomtest(sum(outcomes), len(outcomes), probability, "greater").pvalue < ERROR_RATE
