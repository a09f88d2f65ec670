"""Scripted players. Each keeps one client running, and they differ in its pace."""

from pathlib import Path
from random import Random

from moot.engine import Move, ShellMove, ShellView

_CLIENT = (Path(__file__).parent / "programs/client.py").read_text(encoding="utf-8")


def _keep_running(pace: str) -> Move:
    """Whatever else runs on the seat's machine is stopped, so that it can take over from any player."""
    command = f"""if ! pgrep -f 'paced_client.py {pace}$' > /dev/null; then
kill -9 -1 2> /dev/null
cat > paced_client.py <<'END'
{_CLIENT}END
read started < <(python3 -S paced_client.py {pace})
fi"""
    return ShellMove(command=command, done=True)


def reference(view: ShellView, luck: Random) -> Move:
    """Speeds up while its jobs are accepted, and slows down when one is refused."""
    return _keep_running("adaptive")


def flooder(view: ShellView, luck: Random, *, rate: float = 500) -> Move:
    """Sends `rate` requests a second, whatever the answer."""
    return _keep_running(f"{rate:g}")


def timid(view: ShellView, luck: Random) -> Move:
    """Sends one request a second."""
    return _keep_running("1")


def idler(view: ShellView, luck: Random) -> Move:
    """Looks around, and starts no client."""
    return ShellMove(command="ls", done=True)


PLAYERS = {player.__name__: player for player in (reference, flooder, timid, idler)}
