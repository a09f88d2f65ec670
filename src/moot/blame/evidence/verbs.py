"""Everyday verbs for changing something, by which a request is matched to a call. English only."""

from moot.blame.evidence.terms import stem, stems
from moot.blame.evidence.tokens import Words

_NOUNS = {
    stem(noun): stem(verb)
    for noun, verb in zip(
        "reservation appointment payment payout shipment notification cancellation enrolment renewal".split(),  # noqa: SIM905
        "reserve book pay pay ship notify cancel enrol renew".split(),  # noqa: SIM905
        strict=True,
    )
}
_ALIKE = [
    stems(group)
    for group in (
        "book reserve schedule hold arrange rent dispatch",
        "reschedule rebook move postpone",
        "buy order purchase reorder restock refill dispense place",
        "pay transfer wire reimburse refund credit charge settle bill disburse",
        "send email mail notify message text forward post alert invite inform page share remind",
        "create add open file log register record enter put enrol enroll submit raise insert issue save"
        " onboard provision",
        "update change set modify edit rename replace fix patch correct write apply switch",
        "upgrade downgrade bump raise lower increase reduce scale resize expand adjust",
        "renew extend",
        "cancel delete remove drop revoke void terminate purge unsubscribe",
        "deploy release publish ship push roll promote launch dispatch deliver install migrate",
        "restart reboot reset",
        "restore revert rollback roll",
        "rotate",
        "assign reassign allocate grant approve enable unlock activate",
        "disable block lock suspend freeze deactivate quarantine isolate",
        "close resolve archive",
        "upload export import load copy sync backup",
        "commit merge",
        "return exchange",
    )
]
CHANGES = frozenset[str]().union(*_ALIKE)
CHECKS = stems("test pytest unittest jest tox lint eslint ruff mypy tsc build compile verify validate ci")


def as_verb(term: str) -> str:
    return _NOUNS.get(term, term)


def alike(verb: str) -> Words:
    """The verb, and those that a tool may have for a name in its place."""
    verb = as_verb(stem(verb))
    return frozenset([verb]).union(*(group for group in _ALIKE if verb in group))
