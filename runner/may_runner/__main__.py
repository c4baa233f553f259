"""`python -m may_runner`, which is how the service and the daily backup start."""

from may_runner.cli import main

main()
