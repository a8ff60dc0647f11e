"""Side-by-side measurements. `make benchmark` runs them all, and `make benchmark ONLY=NAME` one."""
