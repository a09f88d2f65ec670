"""Loads the user's own code, named as `python:MODULE:NAME`."""

import sys
import traceback
from importlib import import_module
from pathlib import Path
from typing import Any

from moot.errors import InputError, suggest

PREFIX = "python:"


def look_in(folder: Path) -> None:
    """Let modules be found in a folder too, after everything that is installed."""
    if str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))


def load(reference: str) -> Any:
    module_name, _, name = reference.removeprefix(PREFIX).partition(":")
    if not all(part.isidentifier() for part in (*module_name.split("."), name)):
        raise InputError(f"'{reference}' must be written python:MODULE:NAME, such as python:my_agents:careful.")
    look_in(Path.cwd())
    try:
        module = import_module(module_name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            raise InputError(f"{reference}: no module '{module_name}' here, beside the study, or installed.") from None
        raise InputError(f"{reference} failed as it was imported:\n{own_traceback(error)}") from None
    if not hasattr(module, name):
        public = [name for name in vars(module) if not name.startswith("_")]
        raise InputError(f"{reference}: the module has no '{name}'. {suggest(name, public)}")
    return getattr(module, name)


def own_traceback(error: BaseException) -> str:
    """The traceback from the user's code down, without Moot's frames or Python's above it."""
    plumbing = (str(Path(__file__).parent), str(Path(traceback.__file__).parent / "importlib"), "<frozen")
    threads = str(Path(traceback.__file__).parent / "concurrent")
    frames = error.__traceback__
    while frames and frames.tb_next and frames.tb_frame.f_code.co_filename.startswith((*plumbing, threads)):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
