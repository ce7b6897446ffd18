"""The workloads of `run.py`. Each is a function from a `Bench` to its rows."""
