"""`python -m vidcite`."""

from vidcite.cli import main

main()
