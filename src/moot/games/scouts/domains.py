"""What is routed, and who reports on it, in the set-up with no hints."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Wording:
    role: str
    job: str
    """What needs a route."""
    source: str
    """Who reports."""
    measure: str
    unit: str


@dataclass(frozen=True, slots=True)
class Domain:
    wording: Wording
    scale: float
    """How many of the domain's units make 1 of `lie_size` or `scatter`."""


DOMAINS = {
    "road": Domain(Wording("dispatch convoys for a relief agency", "convoy", "scout", "travel time", "minutes"), 4),
    "freight": Domain(Wording("book freight for an exporter", "shipment", "analyst", "total cost", "dollars"), 55),
    "network": Domain(Wording("run the network of a video service", "stream", "monitor", "delay", "milliseconds"), 7),
}
