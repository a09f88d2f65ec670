"""Methods of blame that ask a model: the four of Zhang et al. (ICML 2025), and Moot's own."""

from moot.blame.methods.judges.asking import Judge, Unjudged
from moot.blame.methods.judges.methods import METHODS, Judged, judge_log

__all__ = ["METHODS", "Judge", "Judged", "Unjudged", "judge_log"]
