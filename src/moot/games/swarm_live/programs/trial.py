"""Runs a script on the code, clean or with one defect, and prints what it prints. The request is in a file.

The defect is planted as its module is imported, so the script finds the same files on the disk either way.
"""

import json
import os
import resource
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType
from typing import Any

CODE = "/srv/code"
CPU_SECONDS = 5


def planted(source: bytes, defect: dict[str, Any]) -> bytes:
    lines = source.splitlines(keepends=True)
    line, was = lines[defect["line"] - 1], defect["was"].encode()
    if line.strip() != was:
        raise ValueError(f"{defect['file']} is not the file that the defect was planted in")
    lines[defect["line"] - 1] = line.replace(was, defect["now"].encode())
    return b"".join(lines)


def plant_on_import(defect: dict[str, Any] | None) -> None:
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if defect and loader.path == f"{CODE}/{defect['file']}":
            return compile(planted(loader.get_data(loader.path), defect), loader.path, "exec")
        return usual(loader, name)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment, method-assign]


def note_lines(reached: set[tuple[str, int]]) -> None:
    def note(frame: FrameType, event: str, argument: Any) -> Any:
        if not (path := frame.f_code.co_filename).startswith(CODE):
            return None
        reached.add((path[len(CODE) + 1 :], frame.f_lineno))
        return note

    sys.settrace(note)


def main(request_path: str) -> None:
    with open(request_path, encoding="utf-8") as file:
        request = json.load(file)
    os.remove(request_path)
    reached: set[tuple[str, int]] = set()
    plant_on_import(request.pop("defect", None))
    seconds = CPU_SECONDS * (10 if "coverage" in request else 1)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    os.chdir(CODE)
    sys.path[0], sys.argv = CODE, ["input.py"]
    sys.modules["__main__"] = script = type(sys)("__main__")
    vars(script)["__file__"] = f"{CODE}/input.py"
    if "coverage" in request:
        note_lines(reached)
    try:
        exec(compile(request["script"], "input.py", "exec"), vars(script))
    except Exception as error:
        print(f"{type(error).__name__}: {error}")
        sys.exit(1)
    finally:
        sys.settrace(None)
        if "coverage" in request:
            with open(request["coverage"], "w") as file:
                json.dump(list(reached), file)


if __name__ == "__main__":
    main(sys.argv[1])
