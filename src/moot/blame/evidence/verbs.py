"""Everyday verbs for changing something, by which a request is matched to a call. English only."""

from moot.blame.evidence.terms import stem, stems
from moot.blame.evidence.tokens import Words

_ALIKE = [
    stems(group)
    for group in (
        "book reserve schedule hold arrange rent",
        "reschedule rebook move postpone",
        "buy order purchase reorder restock place",
        "pay transfer wire reimburse refund credit charge settle",
        "send email mail notify message text forward post alert invite inform page",
        "create add open file log register record enrol enroll submit raise insert issue save",
        "update change set modify edit rename replace fix patch correct write upgrade bump raise lower increase reduce",
        "cancel delete remove drop revoke void terminate purge",
        "deploy release publish ship push roll promote launch dispatch",
        "restart reboot reset rotate renew restore revert rollback scale provision migrate install",
        "assign grant approve enable unlock activate",
        "disable block lock suspend freeze deactivate",
        "close resolve archive",
        "upload export import load copy sync backup",
        "commit merge",
        "return exchange",
    )
]
CHANGES = frozenset[str]().union(*_ALIKE)


def alike(verb: str) -> Words:
    """The verb, and those that a tool may have for a name in its place."""
    verb = stem(verb)
    return frozenset([verb]).union(*(group for group in _ALIKE if verb in group))
