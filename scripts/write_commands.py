"""Writes docs/commands.md from the commands' own help."""

from pathlib import Path

from typer.main import get_command

from moot.cli import build_app

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
OPENING = """\
# Commands

This page is generated from `moot COMMAND --help`. Progress goes to standard error, and steps count from 0.

| Exit code | Meaning |
| --- | --- |
| 0 | Done |
| 1 | Something is unfinished, unjudged or unreadable, or an expectation or a check was missed |
| 2 | Bad input. The message names the file, the place and the fix |
"""


def page():
    sections = [OPENING]
    for name, command in get_command(build_app()).commands.items():
        context = command.context_class(command, info_name=f"moot {name}", terminal_width=116)
        sections.append(f"## {name}\n\n```text\n{command.get_help(context)}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
