"""`python -m corpus_bench` is the `corpus-bench` command."""

from corpus_bench.cli.main import main

main()
