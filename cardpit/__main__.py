"""`python -m cardpit`."""

from cardpit.cli import main

main()
