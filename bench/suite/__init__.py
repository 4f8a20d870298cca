"""The groups of benchmarks that `./dev bench` runs, and their reports."""
