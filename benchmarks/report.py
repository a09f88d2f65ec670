"""The time and size of the report of 1,000 sharing episodes, and how soon a log of 5,000 steps opens.

python benchmarks/report.py [FOLDER]

The study is played first, untimed; a folder that is named keeps it for next time. The log needs `chromium` on PATH.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

TARGET_SECONDS, TARGET_MB, TARGET_OPENING = 30, 15, 2
STEPS = 5000
STUDY = """
game = "sharing"    # at its published size: 10 agents, 20 rounds
seeds = 200
agents.slipping = { use = "reference", settings.slip = 0.15 }

[conditions]
reference = {}
one-withholder.players.agent_3 = "withholder"
all-withhold.players.all = "withholder"
all-silent.players.all = "silent"
all-slip.players.all = "slipping"
"""


def moot(*arguments):
    """The command's time on the clock, and on all cores together."""
    started, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([sys.executable, "-m", "moot", *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started, sum(os.times()[2:4]) - before


def study(folder):
    (folder / "study.toml").write_text(STUDY)
    moot("run", folder / "study.toml", "--out", folder / "study.moot")
    seconds, cpu = moot("report", folder / "study.moot", "--to", folder / "study.html")
    print(f"Report of 1,000 episodes: {seconds:.1f} s, with {cpu:.1f} s of CPU (target: under {TARGET_SECONDS} s)")
    print(f"Its size: {(folder / 'study.html').stat().st_size / 1e6:.1f} MB (target: under {TARGET_MB} MB)")


def log(folder):
    luck = Random(0)
    words = ["".join(luck.choices("etaoinshrdlu", k=luck.randint(2, 9))) for _ in range(5000)]
    messages = [
        {"role": "assistant", "name": f"agent_{luck.randrange(6)}", "content": " ".join(luck.choices(words, k=100))}
        for _ in range(STEPS)
    ]
    (folder / "log.json").write_text(json.dumps(messages))
    seconds, cpu = moot("report", folder / "log.json", "--to", folder / "log.html")
    print(f"Report of a log of {STEPS:,} steps of 650 characters: {seconds:.1f} s, with {cpu:.1f} s of CPU")
    openings = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        for _ in range(5):
            tab = browser.new_page()
            started = time.perf_counter()
            tab.goto((folder / "log.html").resolve().as_uri())
            tab.wait_for_selector("#detail .prose")
            openings.append(time.perf_counter() - started)
            tab.close()
    print(f"It opens on the blamed step in {median(openings):.2f} s, median of 5 (target: under {TARGET_OPENING} s)")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        place = Path(sys.argv[1] if sys.argv[1:] else scratch)
        place.mkdir(exist_ok=True)
        study(place)
        log(place)
