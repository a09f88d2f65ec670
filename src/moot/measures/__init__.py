"""Metrics, intervals and charts: what both games and reports use to draw conclusions."""
