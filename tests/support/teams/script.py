"""Builds one run as a list of messages, in one of several formats, and notes the step at fault."""

import json
from datetime import date, timedelta
from random import Random


class Script:
    def __init__(self, seed, fault, format):
        self.random, self.fault, self.format = Random(f"{seed} {fault}"), fault, format
        self.messages, self.label = [], None
        self._calls = 0

    def pick(self, *options):
        return self.random.choice(options)

    def maybe(self, chance=0.3):
        return self.random.random() < chance

    def number(self, low, high):
        return self.random.randint(low, high)

    def money(self, low, high):
        return round(self.random.uniform(low, high), self.pick(0, 1, 2, 2))

    def day(self):
        return date(2027, 1, 1) + timedelta(self.number(10, 330))

    def written(self, day):
        return self.pick(f"{day.day} {day:%B %Y}", f"{day:%B} {day.day}", f"{day:%b} {day.day}, {day.year}", str(day))

    def slip(self, text):
        """The text with two digits swapped, or one changed."""
        places = [at for at, each in enumerate(text) if each.isdigit()]
        at = places[-1]
        if self.maybe(0.5) and text[at - 1].isdigit() and text[at - 1] != text[at]:
            return text[: at - 1] + text[at] + text[at - 1] + text[at + 1 :]
        at = self.pick(*places[-2:])
        return text[:at] + str((int(text[at]) + self.number(2, 7)) % 10) + text[at + 1 :]

    def faulty(self, *faults):
        """Whether the run has one of these faults. If so, the next step is the one to blame."""
        if self.fault in faults and self.label is None:
            self.label = len(self.messages)
        return self.fault in faults

    def user(self, text):
        self._add("user", "", text)

    def say(self, agent, text):
        self._add("assistant", agent, text)

    def call(self, agent, tool, arguments, result, text=""):
        self.answer(self.ask(agent, tool, arguments, text), result)

    def ask(self, agent, tool, arguments, text=""):
        """A call whose result comes later, as a delegate's does."""
        self._calls += 1
        call = {"id": f"c{self._calls}", "name": tool, "args": arguments}
        self._add("assistant", agent, text, call)
        return call

    def answer(self, call, result):
        text = result if isinstance(result, str) else str(result) if self.format == "langchain" else json.dumps(result)
        if self.format == "anthropic":
            block = {"type": "tool_result", "tool_use_id": call["id"], "content": text}
            self.messages.append({"role": "user", "content": [block]})
        elif self.format == "langchain":
            data = {"type": "tool", "content": text, "tool_call_id": call["id"], "name": call["name"]}
            self.messages.append({"type": "tool", "data": data})
        else:
            self.messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})

    def _add(self, role, name, text, call=None):
        named = {"name": name} if name else {}
        if self.format == "langchain":
            kind = "human" if role == "user" else "ai"
            message = {
                "type": kind,
                "data": {"type": kind, "content": text, "tool_calls": [call] if call else [], **named},
            }
        elif self.format == "anthropic":
            uses = [{"type": "tool_use", "id": call["id"], "name": call["name"], "input": call["args"]}] if call else []
            message = {"role": role, "content": [{"type": "text", "text": text}] * bool(text) + uses, **named}
        else:
            message = {"role": role, "content": text, **named}
            if call:
                function = {"name": call["name"], "arguments": json.dumps(call["args"])}
                message["tool_calls"] = [{"id": call["id"], "type": "function", "function": function}]
        self.messages.append(message)


def runs_of(team, seeds):
    """For each seed, a run with each of the team's faults, and as many without."""
    for seed in seeds:
        for at, fault in enumerate([*team.FAULTS, *[None] * len(team.FAULTS)]):
            script = Script(f"{seed} {at}", fault, team.FORMAT)
            team.play(script)
            assert (script.label is None) == (fault is None), fault
            yield script


def write_runs(team, seeds, folder):
    """The runs as files, with `labels.csv` beside them. Gives each file and its step at fault."""
    (folder / "runs").mkdir(parents=True)
    labels = {}
    for number, script in enumerate(runs_of(team, seeds)):
        path = folder / "runs" / f"{number}-{script.fault or 'passed'}.json"
        path.write_text(json.dumps(script.messages))
        labels[path] = script.label
    rows = "".join(f"{path.name},,{step}\n" for path, step in labels.items() if step is not None)
    (folder / "labels.csv").write_text(f"log,agent,step\n{rows}")
    return labels
