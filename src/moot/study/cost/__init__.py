"""What a study will cost, and keeping it within a budget."""
