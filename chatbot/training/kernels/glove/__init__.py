"""GloVe's AdaGrad step."""
