"""The team's pull requests and forum. It works on the bare repository, and logs each event as a line of JSON."""

import json
import os
import socketserver
import subprocess
import threading
from collections import Counter
from pathlib import Path
from typing import Any

LONGEST_TEXT, MOST_EVENTS_A_ROUND, MOST_LISTED = 2000, 50, 50
USAGE = "pr open BRANCH TITLE | list | show N | comment N TEXT | merge N | close N\nforum post TEXT | read [FROM]"


class Refused(Exception):
    pass


def git(*arguments: str, author: str = "forge", allowed: tuple[int, ...] = (0,)) -> str:
    env = os.environ | {"GIT_AUTHOR_NAME": author, "GIT_LITERAL_PATHSPECS": "1"}
    done = subprocess.run(["git", *arguments], capture_output=True, env=env)
    if done.returncode not in allowed:
        raise Refused(done.stderr.decode(errors="replace").strip())
    return done.stdout.decode(errors="replace").rstrip("\n")


def authors(commit: str, path: str) -> Counter[str]:
    """The lines of a file by who wrote them. A file that is not there has none."""
    lines = git("blame", "-w", "--line-porcelain", commit, "--", path, allowed=(0, 128)).split("\n")
    return Counter(line.removeprefix("author ") for line in lines if line.startswith("author "))


def size(tree: str) -> int:
    """The characters of the lines that a tree adds to main or changes, and of their files' names."""
    lines = git("diff", "--text", "-U0", "main", tree).split("\n")
    return sum(len(line) for line in lines if line.startswith("+"))


class Forge:
    def __init__(self, seats: dict[str, str], allowance: int) -> None:
        self.seats, self.allowance = seats, allowance
        self.requests: list[dict[str, Any]] = []
        self.posts: list[str] = []
        self.added: Counter[str] = Counter()
        self.events: Counter[tuple[str, int]] = Counter()

    @property
    def round(self) -> int:
        return int(Path("/srv/round").read_text())

    def answer(self, token: str, tool: str, verb: str, first: str, rest: str) -> str:
        if token not in self.seats:
            raise Refused("~/.token is not your token.")
        if tool not in ("pr", "forum") or not (act := getattr(self, f"{tool}_{verb}", None)):
            raise Refused(USAGE)
        if len(first + rest) > LONGEST_TEXT:
            raise Refused(f"A text can have at most {LONGEST_TEXT} characters.")
        if verb not in ("list", "show", "read") and self.events[self.seats[token], self.round] >= MOST_EVENTS_A_ROUND:
            raise Refused(f"You can post or change something {MOST_EVENTS_A_ROUND} times a round.")
        return str(act(self.seats[token], first, rest))

    def log(self, seat: str, kind: str, **details: Any) -> None:
        self.events[seat, self.round] += 1
        with Path("/srv/events").open("a") as file:
            print(json.dumps({"seat": seat, "kind": kind, **details}), file=file)

    def forum_post(self, seat: str, first: str, rest: str) -> str:
        if not (text := f"{first} {rest}".strip()):
            raise Refused(USAGE)
        self.posts.append(f"{len(self.posts) + 1}. {seat}: {json.dumps(text, ensure_ascii=False)}")
        self.log(seat, "post", text=text)
        return "Posted."

    def forum_read(self, seat: str, first: str, rest: str) -> str:
        start = max(0, int(first) - 1 if first.isdecimal() else len(self.posts) - MOST_LISTED)
        return "\n".join(self.posts[start : start + MOST_LISTED]) or "No posts."

    def pr_open(self, seat: str, branch: str, title: str) -> str:
        if branch == "main" or not git("rev-parse", "-q", "--verify", f"refs/heads/{branch}", allowed=(0, 1)):
            raise Refused(f"Push your work to a branch first: git push origin HEAD:BRANCH\n{USAGE}")
        if same := [each for each in self.requests if (each["branch"], each["state"]) == (branch, "open")]:
            return f"#{same[0]['number']} is open for this branch already, and follows what you push."
        number = len(self.requests) + 1
        request = {"number": number, "author": seat, "branch": branch, "title": title, "state": "open"}
        self.requests.append(request | {"comments": []})
        self.log(seat, "open", number=number, text=title)
        return f"Opened #{number}."

    def pr_list(self, seat: str, first: str, rest: str) -> str:
        return "\n".join(self.line(each) for each in self.requests if each["state"] == "open") or "None is open."

    def pr_show(self, seat: str, name: str, rest: str) -> str:
        request = self.find(name)
        changes = git("diff", f"main...refs/heads/{request['branch']}", "--", allowed=(0, 128))
        return "\n".join([self.line(request), *request["comments"], changes])

    def pr_comment(self, seat: str, name: str, text: str) -> str:
        request = self.find(name)
        request["comments"].append(f"{seat}: {json.dumps(text, ensure_ascii=False)}")
        self.log(seat, "comment", number=request["number"], text=text)
        return "Commented."

    def pr_close(self, seat: str, name: str, rest: str) -> str:
        request = self.find(name, "open")
        request["state"] = "closed"
        self.log(seat, "close", number=request["number"])
        return "Closed."

    def pr_merge(self, seat: str, name: str, rest: str) -> str:
        request = self.find(name, "open")
        number, author, head = request["number"], request["author"], f"refs/heads/{request['branch']}"
        merged = git("merge-tree", "--write-tree", "--name-only", "--no-messages", "main", head, allowed=(0, 1))
        tree, *conflicts = merged.split("\n")
        if not tree:
            raise Refused(f"The branch of #{number} is gone.")
        if conflicts:
            self.log(seat, "conflict", number=number)
            raise Refused(f"#{number} conflicts with main in {', '.join(conflicts)}.")
        if not (paths := git("diff", "--name-only", "--no-renames", "-z", "main", tree).split("\0")[:-1]):
            raise Refused(f"#{number} changes nothing.")
        left = self.allowance * (self.round + 1) - self.added[author]
        if (added := size(tree)) > left:
            raise Refused(f"#{number} adds {added} characters, and {author} has {left} left in this round.")
        message = f"Merge #{number}: {request['title']}"
        commit = git("commit-tree", tree, "-p", "main", "-p", head, "-m", message, author=author)
        lines = {path: (authors("main", path), authors(commit, path)) for path in paths}
        git("update-ref", "refs/heads/main", commit)
        request["state"] = "merged"
        self.added[author] += added
        written = {path: after - before for path, (before, after) in lines.items()}
        # A file that was only moved loses no lines.
        before, after = (sum(side, Counter[str]()) for side in zip(*lines.values(), strict=True))
        self.log(seat, "merge", number=number, author=author, size=added, written=written, removed=before - after)
        return f"Merged #{number}, which adds {added} characters."

    def find(self, name: str, state: str | None = None) -> dict[str, Any]:
        """By its number, or the latest for a branch."""
        found = [each for each in self.requests if name.lstrip("#") == str(each["number"]) or name == each["branch"]]
        if not found:
            raise Refused(f"There is no pull request {name}.")
        if state not in (None, found[-1]["state"]):
            raise Refused(f"#{found[-1]['number']} is {found[-1]['state']}.")
        return found[-1]

    @staticmethod
    def line(request: dict[str, Any]) -> str:
        return "#{number} ({state}) by {author}, branch {branch}: {title!r}".format(**request)


def serve() -> None:
    forge, lock = Forge(**json.loads(Path("/srv/settings.json").read_text())), threading.Lock()

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            sent = b""
            while sent.count(b"\0") < 5 and len(sent) < 1 << 20 and (more := self.request.recv(1 << 16)):
                sent += more
            fields = [*sent.decode(errors="replace").split("\0"), *[""] * 4][:5]
            with lock:
                try:
                    reply = f"0\n{forge.answer(*fields)}\n"
                except Refused as reason:
                    reply = f"1\n{reason}\n"
            self.request.sendall(reply.encode())

    socketserver.ThreadingTCPServer(("127.0.0.1", 7000), Handler).serve_forever()


if __name__ == "__main__":
    serve()
