"""Methods of blame that ask a model: the four of Zhang et al. (ICML 2025), and Moot's own."""

from moot.blame.methods.judges.asking import CONTEXT, Judge, Unjudged
from moot.blame.methods.judges.methods import CALLS, judge_log

__all__ = ["CALLS", "CONTEXT", "Judge", "Unjudged", "judge_log"]
