"""The experiment of Zhang et al., "Which Agent Causes Task Failures and When?" (ICML 2025)."""

PAPER = "paper"
"""The method that stands for all of the paper's."""
METHODS = ("all-at-once", "step-by-step", "binary-search", "hybrid")

_PUBLISHED = {
    "algorithm-generated": {"all-at-once": (51, 14), "step-by-step": (26, 15), "binary-search": (30, 17)},
    "hand-crafted": {"all-at-once": (53, 4), "step-by-step": (33, 9), "binary-search": (36, 7), "hybrid": (57, 12)},
}
DIFFERENCES = (
    "The published figures are GPT-4o's on all 184 logs, without the answer; Moot did not measure them. "
    "The prompts here are Moot's own, and steps are compared as integers. The paper's script lets 21 pass for 1."
)


def published(method: str, subset: str, *, with_answer: bool) -> dict[str, float] | None:
    """The paper's accuracies, for a subset that has the name of one of its own."""
    found = None if with_answer else _PUBLISHED.get(subset.casefold(), {}).get(method)
    return {"agent_accuracy": found[0] / 100, "step_accuracy": found[1] / 100} if found else None
