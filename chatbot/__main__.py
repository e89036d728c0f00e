"""`python -m chatbot`, which is also what `torchrun -m chatbot` runs."""

from chatbot.cli import main

main()
