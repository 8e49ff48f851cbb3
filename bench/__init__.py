"""Prob's benchmarks. Run them with `make bench`, or some with `make bench TOPICS=store`."""
