"""`python -m filldown` is the command."""

from filldown_command import main

main()
