"""Who was at fault, and at which step: by replay for Moot's games, from the text for any log."""
