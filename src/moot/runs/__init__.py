"""One source of runs, whether logs or stores, with their outcomes and labels."""
