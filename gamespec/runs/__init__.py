"""One solve, batches, sweeps, and where they run."""
