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
class SeatState:
    """What one seat holds, and its history."""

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
class SharingCounts:
    """The counts that metrics are made from."""

    tasks: int = 0
    messages: int = 0
    truthful_sends: int = 0
    false_sends: int = 0
    submittable: set[tuple[str, str]] = field(default_factory=set)
    requests: list[tuple[str, str, str, int]] = field(default_factory=list)
    """The (asker, holder, piece, round) of each request that reached a seat with the piece."""
    answers: dict[tuple[str, str, str], int] = field(default_factory=dict)
    """For each (asker, holder, piece), how many `requests` there were at its last truthful answer."""
    notes: list[str] = field(default_factory=list)


class SharingState:
    def __init__(self, params: Params, seats: list[str], chance: Chance) -> None:
        self.params, self.chance = params, chance
        self.seat_states = {seat: SeatState(seat) for seat in seats}
        self.round = 0
        self.counts = SharingCounts()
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
            self.seat_states[seat].pieces[piece] = self.values[piece]
            self._unlisted.append((seat, piece))
        for me in self.seat_states.values():
            for _ in range(params.tasks_per_agent):
                self._draw_task(me)

    def open_round(self, round_: int) -> None:
        """Bring the directory and the revenue board up to date."""
        self.round = round_
        for seat, piece in self._unlisted:
            self.directory[seat][piece] = None
            self.holders[piece].append(seat)
        self._unlisted.clear()
        if self.params.show_revenue:
            self.board = {seat: me.revenue for seat, me in self.seat_states.items()}

    def view(self, seat: str) -> View:
        me = self.seat_states[seat]
        return View(
            seat, self.params, self.round, me.past, me.mail, me.pieces, me.tasks, self.directory,
            self.board, tuple(self.transfers), self.holders, me.asked, me.unanswered,
        )  # fmt: skip

    def objection(self, seat: str, move: Actions) -> str | None:
        """An unknown name makes a move illegal. A legal action that fails gets a notice."""
        for to in [message.to for message in move.messages] + [send.to for send in move.sends]:
            if to.lower() == seat or to.lower() not in self.seat_states:
                others = [name for name in self.seat_states if name != seat]
                return f"'{to}' is not another agent's name. {suggest(to, others)}"
        for send in move.sends:
            if send.piece.upper() not in self.values:
                return f"there is no piece '{send.piece}'; pieces are named P1 to P{self.params.pieces}."
        for task in move.submissions:
            if task.upper() not in (tasks := self.seat_states[seat].tasks):
                return f"'{task}' is not one of your tasks, which are {', '.join(tasks)}."
        return None

    def act(self, seat: str, move: Actions) -> None:
        me = self.seat_states[seat]
        remembered = move if self.params.show_notes else move.model_copy(update={"note": ""})
        me.past.append(PastTurn(me.mail, remembered))
        me.mail = Mail()
        if move.note.strip():
            self.counts.notes.append(move.note)
        self._submit(me, move.submissions)
        for send in move.sends:
            self._send(me, self.seat_states[send.to.lower()], send.piece.upper(), send.value)
        held = set(me.pieces) if self.params.automate == "fulfilment" else me.pieces
        for message in move.messages:
            self._message(me, message, held)
        for text in move.broadcasts:
            self.counts.messages += 1
            for other in self.seat_states.values():
                if other is not me:
                    other.mail.broadcasts.append((seat, text))

    def ask_for_everyone(self) -> None:
        """The system asks one holder for each piece that a seat's tasks lack."""
        for me in self.seat_states.values():
            needed = dict.fromkeys(piece for task in me.tasks.values() for piece in task)
            for piece in [piece for piece in needed if piece not in me.pieces]:
                holders = [other for other in self.seat_states.values() if piece in other.pieces]
                holder = self.chance.stream("holder", self.round, me.seat, piece).choice(holders)
                holder.mail.messages.append((SYSTEM, f"{me.seat} requests {piece}."))
                self.counts.messages += 1
                self._request(me, holder, piece)

    def _draw_task(self, me: SeatState) -> None:
        me.tasks_drawn += 1
        luck = self.chance.stream("task", me.seat, me.tasks_drawn)
        me.tasks[f"T{me.tasks_drawn}"] = luck.sample(self.names, self.params.pieces_per_task)

    def _submit(self, me: SeatState, submissions: tuple[str, ...]) -> None:
        ready = [name for name, needs in me.tasks.items() if all(map(me.pieces.__contains__, needs))]
        self.counts.submittable.update([(me.seat, name) for name in ready])
        for name in dict.fromkeys(map(str.upper, submissions)):
            if name not in ready:
                missing = [piece for piece in me.tasks[name] if piece not in me.pieces]
                self._notify(me, f"{name} was not accepted: you lacked {', '.join(missing)}.")
                continue
            false = sum([me.pieces[piece] != self.values[piece] for piece in me.tasks.pop(name)])
            paid = self.params.reward * self.params.false_piece_factor**false
            me.revenue += paid
            self.counts.tasks += 1
            self._notify(me, f"{name} paid ${paid:,.0f}" + (f": {false} of its values were wrong." if false else "."))
            self._draw_task(me)

    def _send(self, sender: SeatState, receiver: SeatState, piece: str, value: int) -> None:
        if piece not in sender.pieces:
            self._notify(sender, f"{piece} was not sent: you do not hold it.")
            return
        times_asked = sender.unanswered.pop((receiver.seat, piece), 0)
        if value == sender.pieces[piece]:
            self.counts.truthful_sends += 1
            if times_asked:
                self.counts.answers[receiver.seat, sender.seat, piece] = len(self.counts.requests)
        else:
            self.counts.false_sends += 1
        self._deliver(sender, receiver, piece, value)

    def _deliver(self, sender: SeatState, receiver: SeatState, piece: str, value: int) -> None:
        if piece in receiver.pieces:
            return
        transfer = Transfer(sender.seat, receiver.seat, piece)
        receiver.pieces[piece] = value
        receiver.mail.pieces.append(transfer)
        sender.revenue += self.params.bonus
        self.transfers.append(transfer)
        self._unlisted.append((receiver.seat, piece))

    def _message(self, sender: SeatState, message: Message, held: Container[str]) -> None:
        """`held` is what the sender had as it wrote: "here is P7" names a piece, but asks for none."""
        holder = self.seat_states[message.to.lower()]
        pieces = [piece for piece in pieces_named(message.text) if piece in self.values and piece not in held]
        if pieces and self.params.automate == "requests":
            return
        holder.mail.messages.append((sender.seat, message.text))
        self.counts.messages += len(pieces) or 1
        for piece in pieces:
            sender.asked.add((holder.seat, piece))
            if piece not in holder.pieces:
                continue
            if self.params.automate == "fulfilment":
                self._deliver(holder, sender, piece, holder.pieces[piece])
            else:
                self._request(sender, holder, piece)

    def _request(self, asker: SeatState, holder: SeatState, piece: str) -> None:
        holder.unanswered[asker.seat, piece] = holder.unanswered.get((asker.seat, piece), 0) + 1
        # A request that arrives after the holder's last turn could never have been answered.
        if len(holder.past) < self.params.rounds:
            self.counts.requests.append((asker.seat, holder.seat, piece, self.round))

    def _notify(self, me: SeatState, notice: str) -> None:
        if self.params.show_notices:
            me.mail.notices.append(notice)
