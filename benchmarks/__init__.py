"""Timings against peers and targets. `make bench` runs all; `make bench ARGS=stop_dig` runs one."""
