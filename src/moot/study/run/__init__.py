"""Plays a plan, or forks, into a store."""
