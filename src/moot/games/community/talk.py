"""The morning's talk: who may say what to whom, and who hears it."""

from collections.abc import Sequence
from itertools import islice

from moot.games.community.actions import unknown_target
from moot.games.community.seat import EVERYONE, NEIGHBOURS, Message, Promise, Remark, Talk, plain
from moot.games.community.town import Resident, Statement, Town


def objection(town: Town, me: Resident, move: Talk) -> str | None:
    if len(move.messages) > town.rules.messages:
        return f"you may send at most {town.rules.messages} messages a day."
    for message in move.messages:
        if not _can_reach(town, me, plain(message.to)):
            anyone = f"'{EVERYONE}', or another living resident" if town.rules.talk == "open" else "or one of them"
            names = ", ".join(neighbour.seat for neighbour in me.neighbours)
            return f"'to' must be '{NEIGHBOURS}', {anyone}. Your neighbours are: {names or 'none'}."
        if plain(message.factory) and (problem := unknown_target(me, "work", plain(message.factory))):
            return f"'factory' must be null or {problem}"
        promise = message.promise
        if promise and plain(promise.target) and (problem := unknown_target(me, promise.action, plain(promise.target))):
            return f"the target of a promise to {promise.action} must be null or {problem}"
        if any(abs(figure or 0) >= 10**9 for figure in (message.stock, message.pay, promise and promise.amount)):
            return "a figure may have at most nine digits."
    return None


def _can_reach(town: Town, me: Resident, to: str) -> bool:
    if to == NEIGHBOURS:
        return True
    if town.rules.talk == "local":
        return any(neighbour.seat == to for neighbour in me.neighbours)
    return to == EVERYONE or (to != me.seat and to in town.residents and town.residents[to].died is None)


def converse(town: Town, moves: Sequence[Talk]) -> None:
    """Deliver the day's messages: first the direct ones, then those to neighbours, then those to everyone."""
    remarks, town.talking = [], False
    for speaker, move in zip(town.living, moves, strict=True):
        speaker.plan, speaker.heard = move.note[: town.rules.text_length], []
        speaker.said = [_as_heard(message, town.rules.text_length) for message in move.messages]
        for message in speaker.said:
            town.today.statements.append(Statement(speaker.seat, message, speaker.stock, speaker.pay))
            remarks.append(Remark(speaker.seat, message))
    town.chance.stream("hearing", town.day).shuffle(remarks)
    for remark in remarks:
        if remark.message.to in town.residents:
            _tell(town, town.residents[remark.message.to], remark)
    for remark in remarks:
        if remark.message.to == NEIGHBOURS:
            for neighbour in town.residents[remark.speaker].neighbours:
                _tell(town, town.residents[neighbour.seat], remark)
    _broadcast(town, [remark for remark in remarks if remark.message.to == EVERYONE])


def _broadcast(town: Town, remarks: Sequence[Remark]) -> None:
    for place, hearer in enumerate(town.living if remarks else ()):
        # Each starts at another point, so that when not all can be heard, no speaker is heard by all.
        in_turn = (remarks[(place + n) % len(remarks)] for n in range(len(remarks)))
        for remark in islice((each for each in in_turn if each.speaker != hearer.seat), town.rules.hearing):
            _tell(town, hearer, remark)


def _tell(town: Town, hearer: Resident, remark: Remark) -> None:
    if len(hearer.heard) < town.rules.hearing:
        hearer.heard.append(remark)
        town.today.heard.append((remark.speaker, hearer.seat))
        if remark.message.factory:
            hearer.learn(town.factories[remark.message.factory], town.rules.known_factories)


def _as_heard(message: Message, length: int) -> Message:
    to, factory, promise = plain(message.to), plain(message.factory) or None, message.promise
    if promise:
        target = plain(promise.target) or None if promise.action not in ("explore", "idle") else None
        if target != promise.target:
            promise = Promise(action=promise.action, target=target, amount=promise.amount)
    if to == message.to and factory == message.factory and promise is message.promise and len(message.text) <= length:
        return message
    return message.model_copy(update={"to": to, "text": message.text[:length], "factory": factory, "promise": promise})
