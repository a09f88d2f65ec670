"""Groups of failed runs: what they show that passing runs do not."""
