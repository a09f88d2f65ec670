"""Tests a game against what studies, replay, providers and the ledger rely on."""

from moot.check.checks import Check, check_game

__all__ = ["Check", "check_game"]
