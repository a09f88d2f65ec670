"""Measures methods of blame against labelled runs."""
