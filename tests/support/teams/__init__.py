"""Small scripted teams, each run with one planted fault or with none. They calibrate blame, and say nothing of models.

A team is a function from a `Script` to nothing. Its runs without a fault vary in ways that may look like one.
"""
