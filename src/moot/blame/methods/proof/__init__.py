"""Blame by experiment: change one reply of a recorded program, and see whether it then passes."""
