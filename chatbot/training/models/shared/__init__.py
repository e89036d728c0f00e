"""The parts that several models are made of."""
