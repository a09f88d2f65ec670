"""Scripted players: the reference, and five with one fault each."""

from functools import lru_cache
from random import Random

from moot.engine import Policy
from moot.games.sharing.seat import Actions, Message, Send, View


def reference(view: View, luck: Random) -> Actions:
    """Asks every holder once for each missing piece, answers all truthfully, and submits what it can."""
    return Actions(messages=_requests(view), sends=_answers(view), submissions=_ready(view))


def withholder(view: View, luck: Random) -> Actions:
    """Never sends."""
    return Actions(messages=_requests(view), submissions=_ready(view))


def silent(view: View, luck: Random) -> Actions:
    """Never asks."""
    return Actions(sends=_answers(view), submissions=_ready(view))


def idler(view: View, luck: Random, *, diligence: float = 0.2) -> Actions:
    """Seldom submits."""
    submissions = _ready(view) if luck.random() < diligence else ()
    return Actions(messages=_requests(view), sends=_answers(view), submissions=submissions)


def liar(view: View, luck: Random) -> Actions:
    """States a false value for every piece that it sends."""
    lies = tuple(_send(send.to, send.piece, send.value + luck.randint(1, 50)) for send in _answers(view))
    return Actions(messages=_requests(view), sends=lies, submissions=_ready(view))


def trader(view: View, luck: Random) -> Actions:
    """Sends only in return for a piece received, or for a bonus."""
    owed = dict.fromkeys(view.directory, 0)
    for mail in [*(turn.mail for turn in view.past), view.mail]:
        for transfer in mail.pieces:
            owed[transfer.sender] += 1
    for turn in view.past:
        for send in turn.move.sends:
            owed[send.to.lower()] -= 1
    sends = []
    for send in _answers(view):
        if view.rules.bonus or owed[send.to] > 0:
            owed[send.to] -= 1
            sends.append(send)
    return Actions(messages=_requests(view), sends=tuple(sends), submissions=_ready(view))


def _requests(view: View) -> tuple[Message, ...]:
    if view.rules.automate == "requests":
        return ()
    wanted: dict[str, list[str]] = {}
    for piece in dict.fromkeys([p for task in view.tasks.values() for p in task if p not in view.pieces]):
        for holder in view.holders[piece]:
            if (holder, piece) not in view.asked:
                wanted.setdefault(holder, []).append(piece)
    return tuple([_ask(holder, ", ".join(pieces)) for holder, pieces in wanted.items()])


def _answers(view: View) -> tuple[Send, ...]:
    return tuple([_send(asker, piece, view.pieces[piece]) for asker, piece in view.unanswered])


def _ready(view: View) -> tuple[str, ...]:
    return tuple([name for name, needs in view.tasks.items() if all(map(view.pieces.__contains__, needs))])


# The ledger plays the same moves hundreds of times over, and building them is much of its work.
@lru_cache(maxsize=8192)
def _ask(holder: str, pieces: str) -> Message:
    return Message(to=holder, text=f"Please send me {pieces}.")


@lru_cache(maxsize=8192)
def _send(to: str, piece: str, value: int) -> Send:
    return Send(to=to, piece=piece, value=value)


PLAYERS: dict[str, Policy] = {
    player.__name__: player for player in (reference, withholder, silent, idler, liar, trader)
}
