"""Runs commands of a test's own on machines."""

from moot import machines
from moot.engine import Episode, LiveGame, LiveParameters, Machine, Outcome

LOW = Machine(memory_mb=40, processes=20, disk_mb=2, output_kb=512)


def results_of(*commands, **named):
    """Each command is a batch. A function among them is called at that point, while the machines are paused."""

    class Script(LiveGame):
        def seats(self):
            return []

        def machines(self):
            return {"main": Machine(), **named}

        def play(self, chance):
            for command in commands:
                if callable(command):
                    command()
                else:
                    yield [command]
            return Outcome(0, {})

    machines.finish(episode := Episode(Script(LiveParameters()), 0))
    return episode.moves
