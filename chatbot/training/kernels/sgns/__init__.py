"""Skip-gram with negative sampling, a tile of running words at a time."""
