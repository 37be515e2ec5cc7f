"""`python -m daemon` is `knowitall-daemon`."""

from daemon.cli import main

main()
