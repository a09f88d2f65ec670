"""Blame without a model, on findings that a reader can check. Each kind of finding has a file."""
