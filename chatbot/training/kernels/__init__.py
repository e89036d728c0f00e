"""The inner loops of the word models. Each update has a plain `reference`, and its `cpu` and `gpu` twins."""
