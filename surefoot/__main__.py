"""`python -m surefoot`, which `torchrun -m` needs."""

from surefoot.cli.main import main

main()
