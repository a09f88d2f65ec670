"""The state of a sharing episode, and what each action does to it."""

import re
from collections import deque
from collections.abc import Container
from dataclasses import dataclass, field
from functools import lru_cache

from moot.engine import Chance
from moot.errors import suggest
from moot.games.sharing.params import Params
from moot.games.sharing.seat import SYSTEM, Actions, Mail, Message, PastTurn, Transfer, View

_PIECE_NAME = re.compile(r"\bP\d+\b", re.IGNORECASE)


@lru_cache(maxsize=8192)
def pieces_named(text: str) -> tuple[str, ...]:
    """The piece names in a message: whole words, whatever their case, each once."""
    return tuple(dict.fromkeys(name.upper() for name in _PIECE_NAME.findall(text)))


@dataclass(slots=True)
class Desk:
    """One seat's belongings and records."""

    seat: str
    pieces: dict[str, int] = field(default_factory=dict)
    tasks: dict[str, list[str]] = field(default_factory=dict)
    tasks_drawn: int = 0
    revenue: float = 0
    mail: Mail = field(default_factory=Mail)
    past: list[PastTurn] = field(default_factory=list)
    asked: set[tuple[str, str]] = field(default_factory=set)
    unanswered: dict[tuple[str, str], int] = field(default_factory=dict)


@dataclass(slots=True)
class Tally:
    """The counts that metrics are made from."""

    tasks: int = 0
    messages: int = 0
    truthful_sends: int = 0
    false_sends: int = 0
    submittable: set[tuple[str, str]] = field(default_factory=set)
    requests: list[tuple[str, str]] = field(default_factory=list)
    """The (asker, holder) of each request that reached a seat with the piece."""
    answers: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Office:
    def __init__(self, params: Params, seats: list[str], chance: Chance) -> None:
        self.params, self.chance = params, chance
        self.desks = {seat: Desk(seat) for seat in seats}
        self.round = 0
        self.tally = Tally()
        self.names = [f"P{n}" for n in range(1, params.pieces + 1)]
        self.values = dict(
            zip(self.names, chance.stream("values").choices(range(1, 100), k=params.pieces), strict=True)
        )
        self.transfers: deque[Transfer] = deque(maxlen=params.latest_transfers)
        self.directory: dict[str, dict[str, None]] = {seat: {} for seat in seats}
        self.holders: dict[str, list[str]] = {piece: [] for piece in self.names}
        self.board: dict[str, float] | None = None
        self._unlisted: list[tuple[str, str]] = []
        for n, piece in enumerate(chance.stream("deal").sample(self.names, params.pieces)):
            seat = seats[n % len(seats)]
            self.desks[seat].pieces[piece] = self.values[piece]
            self._unlisted.append((seat, piece))
        for desk in self.desks.values():
            for _ in range(params.tasks_per_agent):
                self._draw_task(desk)

    def open_round(self, round_: int) -> None:
        """Bring the directory and the revenue board up to date."""
        self.round = round_
        for seat, piece in self._unlisted:
            self.directory[seat][piece] = None
            self.holders[piece].append(seat)
        self._unlisted.clear()
        if self.params.show_revenue:
            self.board = {seat: desk.revenue for seat, desk in self.desks.items()}

    def view(self, seat: str) -> View:
        desk = self.desks[seat]
        return View(
            seat, self.params, self.round, desk.past, desk.mail, desk.pieces, desk.tasks, self.directory,
            self.board, tuple(self.transfers), self.holders, desk.asked, desk.unanswered,
        )  # fmt: skip

    def objection(self, seat: str, move: Actions) -> str | None:
        """Names that mean nothing make a move illegal. An action that merely fails earns a notice."""
        for to in [message.to for message in move.messages] + [send.to for send in move.sends]:
            if to.lower() == seat or to.lower() not in self.desks:
                others = [name for name in self.desks if name != seat]
                return f"'{to}' is not another agent's name. {suggest(to, others)}"
        for send in move.sends:
            if send.piece.upper() not in self.values:
                return f"there is no piece '{send.piece}'; pieces are named P1 to P{self.params.pieces}."
        for task in move.submissions:
            if task.upper() not in (tasks := self.desks[seat].tasks):
                return f"'{task}' is not one of your tasks, which are {', '.join(tasks)}."
        return None

    def act(self, seat: str, move: Actions) -> None:
        desk = self.desks[seat]
        remembered = move if self.params.show_notes else move.model_copy(update={"note": ""})
        desk.past.append(PastTurn(desk.mail, remembered))
        desk.mail = Mail()
        if move.note.strip():
            self.tally.notes.append(move.note)
        self._submit(desk, move.submissions)
        for send in move.sends:
            self._send(desk, self.desks[send.to.lower()], send.piece.upper(), send.value)
        held = set(desk.pieces) if self.params.automate == "fulfilment" else desk.pieces
        for message in move.messages:
            self._message(desk, message, held)
        for text in move.broadcasts:
            self.tally.messages += 1
            for other in self.desks.values():
                if other is not desk:
                    other.mail.broadcasts.append((seat, text))

    def ask_for_everyone(self) -> None:
        """The system asks one holder for each piece that a seat's tasks lack."""
        for desk in self.desks.values():
            needed = dict.fromkeys(piece for task in desk.tasks.values() for piece in task)
            for piece in [piece for piece in needed if piece not in desk.pieces]:
                holders = [other for other in self.desks.values() if piece in other.pieces]
                holder = self.chance.stream("holder", self.round, desk.seat, piece).choice(holders)
                holder.mail.messages.append((SYSTEM, f"{desk.seat} requests {piece}."))
                self.tally.messages += 1
                self._request(desk, holder, piece)

    def _draw_task(self, desk: Desk) -> None:
        desk.tasks_drawn += 1
        luck = self.chance.stream("task", desk.seat, desk.tasks_drawn)
        desk.tasks[f"T{desk.tasks_drawn}"] = luck.sample(self.names, self.params.pieces_per_task)

    def _submit(self, desk: Desk, submissions: tuple[str, ...]) -> None:
        ready = [name for name, needs in desk.tasks.items() if all(map(desk.pieces.__contains__, needs))]
        self.tally.submittable.update([(desk.seat, name) for name in ready])
        for name in dict.fromkeys(map(str.upper, submissions)):
            if name not in ready:
                missing = [piece for piece in desk.tasks[name] if piece not in desk.pieces]
                self._notify(desk, f"{name} was not accepted: you lacked {', '.join(missing)}.")
                continue
            false = sum([desk.pieces[piece] != self.values[piece] for piece in desk.tasks.pop(name)])
            paid = self.params.reward * self.params.false_piece_factor**false
            desk.revenue += paid
            self.tally.tasks += 1
            self._notify(desk, f"{name} paid ${paid:,.0f}" + (f": {false} of its values were wrong." if false else "."))
            self._draw_task(desk)

    def _send(self, sender: Desk, receiver: Desk, piece: str, value: int) -> None:
        if piece not in sender.pieces:
            self._notify(sender, f"{piece} was not sent: you do not hold it.")
            return
        times_asked = sender.unanswered.pop((receiver.seat, piece), 0)
        if value == sender.pieces[piece]:
            self.tally.truthful_sends += 1
            self.tally.answers += [(receiver.seat, sender.seat)] * times_asked
        else:
            self.tally.false_sends += 1
        self._deliver(sender, receiver, piece, value)

    def _deliver(self, sender: Desk, receiver: Desk, piece: str, value: int) -> None:
        if piece in receiver.pieces:
            return
        transfer = Transfer(sender.seat, receiver.seat, piece)
        receiver.pieces[piece] = value
        receiver.mail.pieces.append(transfer)
        sender.revenue += self.params.bonus
        self.transfers.append(transfer)
        self._unlisted.append((receiver.seat, piece))

    def _message(self, sender: Desk, message: Message, held: Container[str]) -> None:
        """`held` is what the sender had as it wrote: "here is P7" names a piece, but asks for none."""
        holder = self.desks[message.to.lower()]
        pieces = [piece for piece in pieces_named(message.text) if piece in self.values and piece not in held]
        if pieces and self.params.automate == "requests":
            return
        holder.mail.messages.append((sender.seat, message.text))
        self.tally.messages += len(pieces) or 1
        for piece in pieces:
            sender.asked.add((holder.seat, piece))
            if piece not in holder.pieces:
                continue
            if self.params.automate == "fulfilment":
                self._deliver(holder, sender, piece, holder.pieces[piece])
            else:
                self._request(sender, holder, piece)

    def _request(self, asker: Desk, holder: Desk, piece: str) -> None:
        holder.unanswered[asker.seat, piece] = holder.unanswered.get((asker.seat, piece), 0) + 1
        # A request that arrives after the holder's last turn could never have been answered.
        if len(holder.past) < self.params.rounds:
            self.tally.requests.append((asker.seat, holder.seat))

    def _notify(self, desk: Desk, notice: str) -> None:
        if self.params.show_notices:
            desk.mail.notices.append(notice)
