"""Has a model answer a game's questions about stored steps, and checks its answers against a person's."""
