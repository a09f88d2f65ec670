"""Blame without a model: a small learned ranker over features that a person can read."""

from moot.blame.methods.ranker.inputs import RankerInput
from moot.blame.methods.ranker.model import Ranker
from moot.blame.methods.ranker.passing import Passing

__all__ = ["Passing", "Ranker", "RankerInput"]
