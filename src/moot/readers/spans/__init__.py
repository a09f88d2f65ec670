"""What all formats made of spans share: the tree, and the walk that turns it into steps."""
