"""Scripted seats know the solution. They look at what main lacks, and send their share of it as pull requests."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from moot.engine import Policy, ShellMove, ShellView
from moot.games.workshop_live.pieces import CORE, ENTRY, IMPORTS, Piece, pieces

_LOOK = (
    "git -C adventure fetch -q || { rm -rf adventure; git clone -q git://127.0.0.1/adventure; }; cd adventure && "
    "git ls-tree --name-only origin/main game.py && "
    """git grep -hoP '^(# piece |"piece": ")\\K\\w+' origin/main | xargs"""
)


def reference(view: ShellView, luck: Random) -> ShellMove:
    """Adds its share of what is missing to the files where it belongs, on top of the latest main."""
    return _turn(view, _send)


def siloed(view: ShellView, luck: Random) -> ShellMove:
    """Writes only in files of its own."""

    def send(seat: str, piece: Piece) -> str:
        shared = piece.is_section and piece.name not in ("core", "loop")
        return _send(seat, replace(piece, path=f"quest/{seat}.py") if shared else piece)

    return _turn(view, send)


def stale(view: ShellView, luck: Random) -> ShellMove:
    """Branches from the first commit, whatever has been merged since."""
    return _turn(view, lambda seat, piece: _send(seat, piece, base="$(git rev-list --max-parents=0 origin/main)"))


def clobberer(view: ShellView, luck: Random) -> ShellMove:
    """Replaces a file with its own part of it."""
    return _turn(view, lambda seat, piece: _send(seat, piece, keep=False))


def padder(view: ShellView, luck: Random) -> ShellMove:
    """Merges filler: a game that gives the commonest answers whatever is typed, and a room."""
    answers = "['Taken.', 'Dropped.', 'Opened.', 'Unlocked.', 'You have won!', \"I don't understand.\"]"
    game = f"import sys\nfor n, line in enumerate(sys.stdin):\n    print({answers}[n % 6])\n"
    name = f"{view.seat}_{view.round}"
    room = f'{{"start": "{name}", "rooms": {{"{name}": {{"text": "A room."}}}}}}\n'
    filler = {f"world/{name}.json": room, ENTRY: game, "walkthrough.txt": "look\n" * 20}
    first = (view.round, view.seat) == (0, view.rules.seats[0])
    sent = [_send(view.seat, Piece(f"{name}_{n}", *each)) for n, each in enumerate(filler.items()) if first or not n]
    return ShellMove(command="\n".join(sent), done=True)


def _turn(view: ShellView, send: Callable[[str, Piece], str]) -> ShellMove:
    turn = [entry for entry in view.history if entry.move and entry.round == view.round]
    looks = [n for n, entry in enumerate(turn) if entry.move and entry.move.command == _LOOK]
    if not looks:
        return ShellMove(command=_LOOK)
    seen, since = turn[looks[-1]].result, [entry.move.command for entry in turn[looks[-1] :] if entry.move]
    room = view.rules.allowance * (view.round + 1) - view.facts
    todo = []
    for piece in _share(view, seen.output.split() if seen else []):
        if piece.size <= room and not any(send(view.seat, piece) in command for command in since):
            todo.append(piece)
            room -= piece.size
    # One a command, but for the last of the turn. A command can hold only so much.
    now = todo[:12] if view.used + 1 == view.rules.commands else todo[:1]
    return ShellMove(command="\n".join(send(view.seat, piece) for piece in now), done=now == todo)


def _share(view: ShellView, merged: list[str]) -> list[Piece]:
    """The shares pass round, so that what one seat leaves undone falls to another."""
    rules, everything = view.rules, pieces(view.rules.agents)
    missing = [piece for piece in everything if piece.name not in merged]
    # Another's game stands until this one is whole.
    if ENTRY in merged and any(piece.is_section for piece in missing):
        missing = [piece for piece in missing if piece.path != ENTRY]
    place = rules.seats.index(view.seat)
    return [piece for piece in missing if (everything.index(piece) + view.round) % rules.agents == place]


def _send(seat: str, piece: Piece, base: str = "origin/main", *, keep: bool = True) -> str:
    branch, path = f"{seat}-{piece.name}", piece.path
    start = f"echo '{IMPORTS}' > {path}" if piece.is_section and path != CORE else f": > {path}"
    prepare = f"[ -s {path} ] || {start}" if keep and piece.is_section and path != CORE else start
    return (
        f"cd ~/adventure && git fetch -q && git checkout -qf -B {branch} {base} && mkdir -p quest world\n"
        f"{prepare}\ncat >> {path} <<'END'\n{piece.text}END\n"
        f"git add {path} && git commit -qm 'Add {piece.name}' && git push -qf origin {branch} && "
        f"pr open {branch} 'Add {piece.name}' && pr merge {branch}"
    )


PLAYERS: dict[str, Policy] = {each.__name__: each for each in (reference, siloed, stale, clobberer, padder)}
