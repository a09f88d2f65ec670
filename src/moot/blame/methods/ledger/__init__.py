"""The ledger: an episode's shortfall against the reference, charged to steps, agents and parts, by replay."""

from moot.blame.methods.ledger.accounts import INVALID, UNSPLIT, Charge, Ledger
from moot.blame.methods.ledger.audit import EFFORT, ledger_of

__all__ = ["EFFORT", "INVALID", "UNSPLIT", "Charge", "Ledger", "ledger_of"]
