"""Games that are played on machines, and the shell that their seats type into."""

from abc import abstractmethod
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, TypeVar

from pydantic import ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from moot.engine.chance import Chance
from moot.engine.commands import Command, Machine, Result
from moot.engine.game import Game, Parameters
from moot.engine.moves import Move, Turn

_LONGEST_COMMAND = 30_000
_BRIEF = 200


class LiveParameters(Parameters):
    """What every live game has."""

    model_config = ConfigDict(validate_default=True)

    rounds: int = Field(default=5, ge=1, le=10_000)
    """Each seat has one turn a round."""
    commands: int = Field(default=6, ge=1, le=1000)
    """The most commands in a turn."""
    command_seconds: float = Field(default=10, gt=0, le=3600)
    """A seat's command is stopped after this long."""
    output_chars: int = Field(default=6000, ge=100, le=1_000_000)
    """How much of a command's output a seat is shown."""
    history_chars: int = Field(default=120_000, ge=1000)
    """A seat's history is shortened by half when it grows past this."""


L = TypeVar("L", bound=LiveParameters)


class LiveGame(Game[L]):
    """A game whose `play` also yields lists of `Command`s and `Wait`s, and is sent their results. It is still pure."""

    needs: ClassVar[Sequence[str]] = ()
    """Programs that its machines must have, besides bash, python3 and git."""

    @abstractmethod
    def machines(self) -> Mapping[str, Machine]:
        """Its machines, by name."""

    def named_folders(self) -> Sequence[str]:
        """The host's folders that its parameters name. A store that names one is replayed only with `--trust`."""
        return ()


class ShellMove(Move):
    """Your next command."""

    PARTS: ClassVar[Mapping[str, tuple[str, ...]]] = {"command": ("command", "done")}

    command: str = Field(default="", description="A bash command or script. Leave it empty to end your turn.")
    done: bool = Field(default=False, description="True ends your turn after this command.")
    tokens: SkipJsonSchema[int] = Field(default=0, ge=0, exclude_if=lambda tokens: not tokens)
    """What the provider counted for this move's prompts and replies. Moot fills it in, for games with a budget."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A paragraph of a seat's history: a move with its result, or a notice from the game."""

    round: int
    move: ShellMove | None = None
    result: Result | None = None
    notice: str = ""

    def __str__(self) -> str:
        lines = [f"[Round {self.round + 1}] {self.notice}".rstrip()]
        if self.move:
            rest = self.move.model_dump_json(exclude={"note", "command", "done", "tokens"}, exclude_defaults=True)
            lines += [f"Your note: {self.move.note}"] * bool(self.move.note) + [f"You sent: {rest}"] * (rest != "{}")
            lines += [f"$ {self.move.command}" if self.move.command else "You ran no command."]
        if self.result:
            # Output holds others' words, which must not pose as the game's own.
            output = self.result.output.rstrip("\n").replace("</output>", "<\\/output>")
            lines += [f"<output>\n{output}\n</output>" if output else "(no output)"]
            lines += [f"({self.result.ending})"] * (not self.result.ok)
        return "\n".join(lines)

    def brief(self) -> "Entry":
        """With the note whole, and only the start of the command, the output and the notice."""
        move = self.move and self.move.model_copy(update={"command": _start(self.move.command)})
        result = self.result and self.result.model_copy(update={"output": _start(self.result.output)})
        return replace(self, move=move, result=result, notice=_start(self.notice))


def _start(text: str) -> str:
    return text if len(text) <= _BRIEF else text[: _BRIEF - 12] + " [shortened]"


class History:
    """It only grows until it is too long, and is then halved at once. So a provider's cache is seldom lost."""

    def __init__(self, most_chars: int) -> None:
        self.entries: list[Entry] = []
        self._most, self._chars = most_chars, 0

    def __len__(self) -> int:
        return self._chars

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self._chars += len(str(entry))
        if self._chars > self._most:
            self._halve()

    def _halve(self) -> None:
        """The latest entries stay whole, those before them in brief, and the earliest go."""
        *earlier, latest = self.entries
        kept, chars = [latest], len(str(latest))
        for form, room in ((lambda entry: entry, self._most // 4), (Entry.brief, self._most // 2)):
            while earlier and chars + len(str(entry := form(earlier[-1]))) <= room:
                kept.append(entry)
                chars += len(str(entry))
                earlier.pop()
        if earlier:
            kept.append(Entry(earlier[-1].round, notice="Your history up to here is left out."))
        self.entries, self._chars = kept[::-1], chars


@dataclass(frozen=True, slots=True)
class ShellView:
    """All that a seat knows. Its properties are ready-made paragraphs for the game's templates."""

    seat: str
    rules: Any
    """The game's parameters."""
    round: int
    used: int
    """The moves that it has made in this turn."""
    history: Sequence[Entry]
    facts: Any = None
    """Whatever else the game tells it."""

    @property
    def last(self) -> Result | None:
        """The result of its latest command."""
        return next((entry.result for entry in reversed(self.history) if entry.result), None)

    @property
    def manual(self) -> str:
        rules = self.rules
        return (
            f"You work through a bash shell on Linux, with no internet. There are {rules.rounds} rounds. In each you "
            f"have a turn of up to {rules.commands} commands, and see each one's output before you give the next. "
            "Every command starts a new shell in your home folder, has no terminal, and is stopped after "
            f"{rules.command_seconds:g} seconds. You see up to {rules.output_chars:,} characters of its output. "
            "Files and background processes stay. Processes are suspended while you think."
        )

    @property
    def transcript(self) -> str:
        return "\n\n".join(map(str, self.history))

    @property
    def status(self) -> str:
        rules = self.rules
        return f"Round {self.round + 1} of {rules.rounds}, command {self.used + 1} of at most {rules.commands}."


class Shell:
    """The seats' turns and histories. `machine` names the one that they share, or gives each seat's."""

    def __init__(
        self,
        game: LiveGame[Any],
        chance: Chance,
        *,
        machine: str | Callable[[str], str] = "main",
        user: Callable[[str], str] = str,
        facts: Callable[[str], Any] = lambda seat: None,
        passing: ShellMove | None = None,
        check: Callable[[str, Any], str | None] = lambda seat, move: None,
    ) -> None:
        self._params, self._chance, self._facts, self._check = game.params, chance, facts, check
        self._machine = (lambda seat: machine) if isinstance(machine, str) else machine
        self._user, self._passing = user, passing or ShellMove()
        self._histories = {seat: History(game.params.history_chars) for seat in game.seats()}
        self._round = self._used = 0
        self.active: list[str] = []
        """The seats whose turn is not over, in the order in which their commands run."""
        self.log: list[tuple[str, Entry]] = []
        """Every move so far, with its seat and its result."""
        self.observed: dict[str, Result] = {}
        """For each seat that ran a command in the latest step, the result of `observe` after it."""

    def round(self, round_: int, seats: Sequence[str] | None = None) -> Generator[Any, Any, None]:
        """Every seat's turn, or those of some. Use it with `yield from`."""
        self.begin(round_, seats)
        while self.active:
            yield from self.step()

    def begin(self, round_: int, seats: Sequence[str] | None = None) -> None:
        self._round, self._used = round_, 0
        self.active = list(self._histories if seats is None else seats)
        self._chance.stream("order of commands", round_).shuffle(self.active)

    def step(self, observe: Command | None = None) -> Generator[Any, Any, dict[str, Entry]]:
        """One move of each active seat, made at the same time. Their commands run in turn, each before `observe`."""
        turns = [
            Turn(seat, partial(self._view, seat), self._passing, partial(self._objection, seat), self._round)
            for seat in self.active
        ]
        moves = dict(zip(self.active, (yield turns), strict=True))
        typed = [seat for seat, move in moves.items() if move.command.strip()]
        ran = yield [each for seat in typed for each in (self._command(seat, moves[seat]), observe) if each]
        results = dict(zip(typed, ran[::2] if observe else ran, strict=True))
        self.observed = dict(zip(typed, ran[1::2], strict=True)) if observe else {}
        entries = {seat: Entry(self._round, move, results.get(seat)) for seat, move in moves.items()}
        for seat, entry in entries.items():
            self._histories[seat].add(entry)
        self.log += entries.items()
        self._used += 1
        # A move with a field of the game's own, such as a message, does not end the turn for want of a command.
        acted = [seat for seat, move in moves.items() if seat in results or self._has_more(move)]
        self.active = [seat for seat in acted if not moves[seat].done and self._used < self._params.commands]
        return entries

    def tell(self, seat: str, notice: str) -> None:
        """Add the game's words to a seat's history."""
        self._histories[seat].add(Entry(self._round, notice=notice))

    def history_length(self, seat: str) -> int:
        """In characters."""
        return len(self._histories[seat])

    def _has_more(self, move: ShellMove) -> bool:
        own = type(move).model_fields.keys() - ShellMove.model_fields.keys()
        return any(getattr(move, name) != getattr(self._passing, name) for name in own)

    def _view(self, seat: str) -> ShellView:
        return ShellView(seat, self._params, self._round, self._used, self._histories[seat].entries, self._facts(seat))

    def _objection(self, seat: str, move: ShellMove) -> str | None:
        if len(move.command) > _LONGEST_COMMAND:
            return f"a command can have at most {_LONGEST_COMMAND:,} characters. Write a long file in parts"
        return "a command cannot hold a NUL character" if "\0" in move.command else self._check(seat, move)

    def _command(self, seat: str, move: ShellMove) -> Command:
        seconds, keep = self._params.command_seconds, self._params.output_chars
        return Command(move.command, self._machine(seat), self._user(seat), seconds=seconds, keep=keep, seat=seat)
