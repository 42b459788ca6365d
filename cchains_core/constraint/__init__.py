"""Causal discovery from independence tests and experiments, with hidden causes allowed (Fell 2006)."""
