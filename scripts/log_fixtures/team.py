"""The conversation that every library is made to hold, and where its logs go.

Write them all again with: for script in scripts/log_fixtures/with_*.py; do uv run --script "$script"; done
Each script runs in an environment of its own, so none of the libraries is a dependency of Moot.
"""

import json
import os
from pathlib import Path

QUESTION = "How much do 3 widgets cost?"
HANDOFF = "transfer_to_pricing"
ANSWER = "3 widgets cost 30 EUR."
# Triage hands over. Pricing then asks for an item that does not exist, corrects itself, and answers.
CALLS = [("c1", HANDOFF, {}), ("c2", "price", {"item": "widgets"}), ("c3", "price", {"item": "widget"})]
FIXTURES = Path(__file__).parents[2] / "tests" / "readers" / "fixtures"

os.environ.update(
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_DISABLE_VERSION_CHECK="true",
    CREWAI_TRACING_ENABLED="false",
    LANGSMITH_TRACING="false",
    LITELLM_LOCAL_MODEL_COST_MAP="true",
)


def price(item: str) -> str:
    """Look up an item's price.

    Args:
        item: The item's name.
    """
    if item != "widget":
        raise ValueError(f"no such item: {item}")
    return "10 EUR"


def save(name: str, content: object) -> None:
    """Text as it is, a list as JSON Lines where the name says so, and anything else as JSON."""
    if not isinstance(content, str):
        records = content if name.endswith(".jsonl") else [content]
        content = "".join(json.dumps(record, default=str, separators=(",", ":")) + "\n" for record in records)
    (FIXTURES / name).write_text(content, encoding="utf-8")
