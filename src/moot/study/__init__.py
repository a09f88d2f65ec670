"""From a study file to a grid of conditions, and from the grid to stored episodes."""
