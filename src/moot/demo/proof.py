"""Records the refund desk, and proves its fault."""

import shlex
import shutil
import sys
from contextlib import chdir
from pathlib import Path

from moot.api.proving import prove
from moot.api.recording import record
from moot.demo.scripted import mend, scripted_model
from moot.monitor import Monitor, monitored_by
from moot.recording.proof import Proof


def prove_refund_desk(store: Path) -> Proof:
    """The program is copied beside the store, for the user to read. An earlier demo's runs are kept."""
    folder, path = store.parent / "refund_desk", store.resolve()
    shutil.copytree(Path(__file__).with_name("refund_desk"), folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    with scripted_model(), monitored_by(Monitor()):
        with chdir(folder):
            check = shlex.join([sys.executable, "check.py"])
            (run,) = record([sys.executable, "app.py"], out=path, check=check)
        return prove(store, episode=run.episode, mender=mend, trust=True)[0]
