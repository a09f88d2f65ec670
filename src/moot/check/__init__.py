"""Tests a game against what studies, replay, providers and the ledger rely on."""

from moot.check.checks import CheckResult, check_game

__all__ = ["CheckResult", "check_game"]
