"""What every run shares, whatever it trains: the loop, its checkpoints, its processes and its optimisers."""
