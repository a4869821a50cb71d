"""`python -m markovgames` is the `markovgames` command."""

from markovgames.cli.app import main

main()
