"""The ways to reach a verdict."""
