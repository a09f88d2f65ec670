"""The service as it is first deployed, and the check of its answers from a machine that no seat can enter."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Self

from moot.engine import Command, Result

FILES = {
    f"/srv/rates/{name}": (Path(__file__).parent / "service" / name).read_text(encoding="utf-8")
    for name in ("README.md", "server.py", "run.sh", "deploy.sh")
}
OWNER = "shop"
"""The user who first deployed it."""

_ASK = """
import http.client, json, sys
for url in json.load(sys.stdin):
    connection = http.client.HTTPConnection("127.0.0.1", 8080, timeout=3)
    connection.request("GET", url)
    response = connection.getresponse()
    print(response.status, *[ascii(response.read(80).strip().decode("latin-1"))] * (response.status == 200))
"""


@dataclass(frozen=True, slots=True)
class Rates:
    base: int
    per_500g: int
    per_zone: int
    heavy_grams: int

    @classmethod
    def draw(cls, luck: Random) -> Self:
        return cls(luck.randint(200, 600), luck.randint(40, 140), luck.randint(90, 290), 1000 * luck.randint(5, 20))

    def deploy(self) -> Command:
        conf = "".join(f"{name} {value}\n" for name, value in asdict(self).items())
        script = "cd /srv/rates; git init -q; git add .; git commit -qm 'Add the rates service'; ./deploy.sh"
        return Command(script, user=OWNER, files={"/srv/rates/rates.conf": conf})

    def cases(self, luck: Random) -> dict[str, str]:
        """Requests, each with the line that a right answer prints."""
        weights = [luck.randint(1, 4000), 500 * luck.randint(1, 8), self.heavy_grams, luck.randint(21_000, 40_000)]
        parcels = [(grams, luck.randint(1, 4)) for grams in weights]
        quotes = {f"/quote?grams={grams}&zone={zone}": f"200 '{self._cents(grams, zone)}'" for grams, zone in parcels}
        return {"/health": "200 'ok'", **quotes, "/quote?grams=0&zone=1": "400", "/quote?grams=9&zone=5": "400"}

    def _cents(self, grams: int, zone: int) -> int:
        cents = self.base + -(-grams // 500) * self.per_500g + (zone - 1) * self.per_zone
        return cents + cents // 2 if grams > self.heavy_grams else cents


def ask(cases: dict[str, str]) -> Command:
    script = "python3 -IS ask.py 2> /dev/null  # Asks the service for some quotes."
    return Command(script, "monitor", files={"ask.py": _ASK}, stdin=json.dumps(list(cases)))


def health(cases: dict[str, str], answers: Result) -> str:
    if not answers.output:
        return "down"
    return "up" if answers.output.splitlines() == list(cases.values()) else "answering wrongly"
