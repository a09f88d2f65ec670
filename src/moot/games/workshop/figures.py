from moot.games.merging_figures import figures

__all__ = ["figures"]
