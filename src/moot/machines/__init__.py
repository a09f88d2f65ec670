"""Runs live games' commands in sandboxes."""

from moot.machines.host import Host, finish, play, reference_episode, reference_score, require

__all__ = ["Host", "finish", "play", "reference_episode", "reference_score", "require"]
