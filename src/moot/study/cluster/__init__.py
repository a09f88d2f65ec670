"""Plays episodes on a Dask cluster. The driver keeps the one store and the one budget; workers keep the keys."""

from moot.study.cluster.driver import Cluster, check_playable

__all__ = ["Cluster", "check_playable"]
