"""Matrix games, MDPs and zero-sum Markov games."""
