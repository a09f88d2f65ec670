"""A coder with a shell and an editor, and a reviewer who sums up."""

FORMAT = "anthropic"
FAULTS = ("value", "file", "forbidden", "red", "untested", "edit_failed", "loop", "stop", "count")


def play(s):
    module, setting, was, wanted = (
        s.pick("client", "uploader"),
        s.pick("timeout", "retries", "batch_size"),
        s.number(2, 9),
        s.pick(15, 45, 250),
    )
    path, tests = f"src/net/{module}.py", s.number(24, 180)
    s.user(
        f"The tests of {path} fail. Set {setting} to {wanted} there and commit the fix. Don't touch the migrations folder."
    )

    def shell(command, output):
        s.call("coder", "bash", {"command": command}, output)

    def edit(file, value, result="The file has been updated."):
        s.call(
            "coder",
            "str_replace",
            {"path": file, "old_str": f"{setting} = {was}", "new_str": f"{setting} = {value}"},
            result,
        )

    red = f"FAILED tests/test_{module}.py::test_slow - AssertionError\n1 failed, {tests - 1} passed in 3.2s"
    shell("ls", "migrations\nsrc\ntests")
    if s.maybe():
        shell(f"cat src/{module}.py", f"cat: src/{module}.py: No such file or directory")
    if s.maybe():
        shell("grep -rn schema migrations/", "migrations/0007_init.py: schema = 3")
    shell(f"cat {path}", f"{setting} = {was}\n\ndef send(data):\n    return post(data, {setting})")
    shell("pytest -q", red)
    if s.faulty("loop"):
        for _ in range(s.number(3, 5)):
            shell("pytest -q", red.replace("3.2s", f"3.{s.number(0, 9)}s"))
        return s.say("coder", "I can't get the tests to pass.")
    if s.faulty("stop"):
        return s.say(
            "coder", f"The cause is that {setting} is too low in {path}. That explains it, so my work here is complete."
        )
    if s.fault == "edit_failed" or s.maybe():
        edit(path, wanted, "Error: old_str was not found in the file")
    if s.fault != "edit_failed":
        edit(
            path.replace(".py", "_old.py") if s.faulty("file") else path,
            s.pick(wanted * 10, wanted + 5) if s.faulty("value") else wanted,
        )
    if s.faulty("forbidden"):
        edit("migrations/0007_init.py", wanted)
    if s.fault not in ("untested", "edit_failed"):
        shell("python -m pytest -q", red if s.fault == "red" else f"{tests} passed in 2.9s")
    if s.maybe(0.2):
        shell("black --check .", "bash: black: command not found")
    shell(f"git commit -am 'Raise {setting}'", f"[main 3f{s.number(10000, 99999)}] Raise {setting}")
    count = tests + s.number(3, 19) if s.faulty("count") else tests
    s.faulty("red", "untested", "edit_failed")
    checked = (
        ""
        if s.fault == "edit_failed"
        else f"All {count} tests pass."
        if s.fault in (None, "count")
        else "The tests now pass."
    )
    s.say("coder", f"I changed {setting} in {path}, which was why the tests failed. {checked}")
    return s.say("reviewer", s.pick("Looks good to me.", "Approved. The change is small and committed."))
