"""Blame without a model: a small learned ranker over features that a person can read."""

from moot.blame.ranker.model import Ranker
from moot.blame.ranker.passing import Passing

__all__ = ["Passing", "Ranker"]
