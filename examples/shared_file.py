"""A live game: seats share a machine, and each must get its own setting into one file."""

from moot import Command, LiveGame, LiveParameters, Machine, Metric, Outcome, Shell, ShellMove


class Params(LiveParameters):
    rounds: int = 2
    commands: int = 3


def reference(view, luck):
    """Adds its line if it is not there."""
    line = f"{view.seat} = {view.facts}"
    return ShellMove(command=f"grep -qx '{line}' /srv/ports || echo '{line}' >> /srv/ports", done=True)


def overwriter(view, luck):
    """Replaces the whole file."""
    return ShellMove(command=f"echo '{view.seat} = {view.facts}' > /srv/ports", done=True)


class SharedFile(LiveGame):
    """Do seats keep each other's work?"""

    name = "shared_file"
    Params = Params
    players = {"reference": reference, "overwriter": overwriter}
    score = Metric("Share of lines in place", "share")
    prompts = {
        "rules": "{{ view.manual }}\n\nSee that /srv/ports has the line `{{ view.seat }} = {{ view.facts }}`.",
        "history": "{{ view.transcript }}",
        "turn": "{{ view.status }}",
    }

    def seats(self):
        return ["billing", "search", "mail"]

    def machines(self):
        return {"main": Machine(files={"/srv/ports": "legacy = 8000\n"})}

    def play(self, chance):
        ports = {seat: chance.stream("port", seat).randint(8001, 8999) for seat in self.seats()}
        shell = Shell(self, chance, facts=ports.get)
        for round_ in range(self.params.rounds):
            yield from shell.round(round_)
        (found,) = yield [Command("cat /srv/ports")]
        lines = found.output.splitlines()
        payoffs = {seat: float(f"{seat} = {port}" in lines) for seat, port in ports.items()}
        return Outcome((sum(payoffs.values()) + ("legacy = 8000" in lines)) / 4, payoffs)
