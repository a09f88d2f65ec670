"""What a seat can and cannot do. Every cap here is low, and every load is bounded."""

import os
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from support.machines import LOW, results_of

from moot.engine import Command, Machine, Wait
from moot.errors import InputError
from moot.machines import host

COUNT = "for n in $(seq 3000); do echo >> ticks; sleep 0.01; done &"


def python(code):
    return f"python3 -S - <<'END'\n{code}\nEND"


def test_it_has_a_shell_python_git_and_background_processes():
    started, _, seen = results_of(
        Command("echo 'n = 6 * 7' > m.py; (sleep 0.05; echo heard; python3 -c 'import m; print(m.n)' > n) &"),
        Wait(0.01),
        Command("until [ -s n ]; do sleep 0.02; done; git init -q; git add n; git commit -qm n; git show HEAD:n"),
    )
    assert (started.ok, seen.output) == (True, "42\n")


def test_it_sees_no_file_variable_or_server_of_the_host(monkeypatch):
    (secret := Path("secret.txt").resolve()).write_text("of the host")
    secret.chmod(0o644)
    monkeypatch.setenv("TEST_SECRET", "of the host")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        for machine in (Machine(), Machine(network="shared")):
            file, variables, reached, devices, names = results_of(
                Command(f"cat {secret}"),
                Command("env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline"),
                Command(f"echo hello > /dev/tcp/127.0.0.1/{port}"),
                Command("tail -n +3 /proc/net/dev | grep -o '^ *lo:'; tail -n +2 /proc/net/route"),
                Command("ls -A / /home /usr"),
                main=machine,
            )
            assert "No such file" in file.output
            assert "HOME=/home/user" in variables.output
            assert "of the host" not in variables.output
            assert "Connection refused" in reached.output
            assert devices.output.split() == ["lo:"]
            assert not {"root", "var", "run", "opt", "local", "src"} & set(names.output.split())
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_it_is_not_root_and_cannot_change_the_system_or_its_process_1():
    def owners():
        return {each.uids().real for each in psutil.Process().children(recursive=True) if each.name() == "sleep"}

    seen = []
    *refused, powers, alive = results_of(
        Command("sleep 30 & until pgrep -x sleep; do :; done; false"),
        lambda: seen.append(owners()),
        Command("touch /usr/bin/new"),
        Command("touch /new"),
        Command("touch /dev/new"),
        Command("unshare --user true"),
        Command("ls /proc/1/fd/0"),
        Command("prlimit --pid 1 --nofile=0"),
        Command("ulimit -u 100000"),
        Command(python("import os; os.memfd_create('m')")),
        Command("grep -E 'CapEff|CapBnd|NoNewPrivs' /proc/self/status"),
        Command("kill -INT 1; kill -STOP 1; kill -KILL 1; echo alive"),
    )
    assert seen == [{os.getuid() or 65534}]
    assert [each.about for each in refused if each.status in (0, 127) or each.stopped] == []
    assert [int(word, 16) for word in powers.output.split()[1::2]] == [0, 0, 1]
    assert alive.output == "alive\n"


@pytest.mark.parametrize(
    ("cap", "script"),
    [
        ("time", "sleep 30 & sleep 30"),
        ("processes", "for n in $(seq 40); do sleep 30 & done; wait"),
        ("memory", python("import time; held = b'x' * (60 << 20); time.sleep(30)")),
        ("memory", "for n in 1 2 3 4; do python3 -Sc \"x = b'x' * (12 << 20); input()\" < <(sleep 30) & done; wait"),
        ("disk", "head -c 8M /dev/zero > big; sleep 30"),
        ("disk", "for n in $(seq 2000); do : > $n; done; sleep 30"),
        ("output", "head -c 4M /dev/zero | tr '\\0' x; sleep 30"),
    ],
)
def test_a_command_is_stopped_at_each_cap_and_the_machine_goes_on(cap, script):
    _, stopped, after = results_of(
        Command("sleep 31 &"),
        Command(script, seconds=0.2 if cap == "time" else 20, keep=200),
        Command("rm -f ~/*; for n in $(seq 50); do pgrep -f 'sleep 30|python3 -S' || break; done >&-; pgrep -a sleep"),
        main=LOW,
    )
    assert stopped.stopped == cap
    assert len(stopped.output) < 250
    assert [line.split(maxsplit=1)[1] for line in after.output.splitlines() if "defunct" not in line] == ["sleep 31"]


def test_a_background_process_is_held_to_the_cap_on_memory():
    hog = "import time; time.sleep(0.1); held = b'x' * (60 << 20); time.sleep(30)"
    _, ended = results_of(
        Command(f'python3 -Sc "{hog}" & echo $! > pid'),
        Command("while kill -0 $(<pid); do sleep 0.02; done", seconds=20),
        main=LOW,
    )
    assert ended.ok


def test_nothing_runs_between_batches_and_what_a_seat_stopped_stays_stopped():
    _, before, after, _, later, state = results_of(
        Command(f"{COUNT} sleep 30 & kill -STOP $!; echo $! > held; until [ -s ticks ]; do sleep 0.01; done"),
        Command("wc -l < ticks"),
        lambda: time.sleep(0.7),
        Command("wc -l < ticks"),
        Wait(0.1),
        Command("n=$(wc -l < ticks); until (( $(wc -l < ticks) > n )); do sleep 0.01; done"),
        Command("ps -o state= $(<held)"),
    )
    assert int(after.output) - int(before.output) < 15
    assert later.ok
    assert state.output == "T\n"


def test_machines_share_only_the_network_that_they_name():
    serve = "import socket; s = socket.create_server(('127.0.0.1', 8000)); open('up', 'w'); s.accept(); s.accept()"
    connect = "echo > /dev/tcp/127.0.0.1/8000"
    _, near, far, seen = results_of(
        Command(f'python3 -Sc "{serve}" & until [ -e up ]; do sleep 0.01; done'),
        Command(connect, "near"),
        Command(connect, "far"),
        Command("ls; pgrep -c python3", "near"),
        main=Machine(network="n"),
        near=Machine(network="n"),
        far=Machine(),
    )
    assert (near.ok, far.ok, seen.output) == (True, False, "1\n")


def test_files_are_copied_in_and_piped_between_machines_and_a_fresh_one_forgets():
    Path("code").mkdir()
    Path("code/a.bin").write_bytes(bytes(range(256)) * 1000)
    Path("outside").write_text("of the host")
    Path("code/link").symlink_to(Path("outside").resolve())
    tar = Command("echo noise >&2; tar -cC /srv/code .")
    tool, copied, forgotten, hidden = results_of(
        Command("tool; cat /srv/code/link", files={"d/é.txt": "ü"}),
        Command("tar -x; wc -c < a.bin", "checker", stdin=tar),
        Command("ls; cat", "checker", stdin="é"),
        Command("ls /usr/include"),
        main=Machine(files={"/srv/code": Path("code"), "/srv/bin/tool": "#!/bin/sh\ncat d/*"}, hidden=["/usr/include"]),
        checker=Machine(fresh=True),
    )
    assert tool.output.startswith("ücat: /srv/code/link: No such file")
    assert (copied.output, forgotten.output, hidden.output) == ("256000\n", "é", "")


@pytest.mark.real
@pytest.mark.parametrize("network", [None, "shared"])
def test_no_process_outlives_a_killed_moot(network):
    program = f"""
import time
from support.machines import results_of
from moot.engine import Command, Machine
results_of(
    Command("setsid nohup sleep 60 & trap '' TERM HUP; sleep 60 & until (( $(pgrep -cx sleep) > 1 )); do :; done"),
    lambda: print(flush=True) or time.sleep(60),
    main=Machine(network={network!r}),
)"""
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, env=env) as moot:
        moot.stdout.readline()
        started = psutil.Process(moot.pid).children(recursive=True)
        assert [each.name() for each in started].count("sleep") == 2
        moot.kill()
    deadline = time.monotonic() + 20
    while (left := list(filter(running, started))) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert left == []


@pytest.mark.real
@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already run as an ordinary user")
def test_all_of_this_holds_for_an_ordinary_user():
    ordinary = {"user": 54321, "group": 54321, "extra_groups": []}
    # Root's own Python may be in a folder that others cannot enter.
    python = f"/usr/bin/python3.{sys.version_info.minor}"
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, 54321, 54321)
        paths = [str(Path(host.__file__).parents[2]), sysconfig.get_path("purelib")]
        options = ordinary | {"cwd": home, "env": {"PATH": "/usr/bin", "PYTHONPATH": os.pathsep.join(paths)}}
        if not Path(python).exists() or subprocess.run([python, "-c", "import moot, pytest"], **options).returncode:
            pytest.skip("an ordinary user cannot run this installation")
        arguments = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "--basetemp", f"{home}/tests", __file__]
        assert subprocess.run([python, *arguments], **options).returncode == 0


def running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_episode_that_ends_leaves_no_process():
    started, before = [], {each.pid for each in psutil.Process().children(recursive=True)}
    results_of(
        Command("setsid sleep 60 &"),
        lambda: started.extend(each for each in psutil.Process().children(recursive=True) if each.pid not in before),
        main=Machine(network="n"),
    )
    assert len(started) >= 4
    assert list(filter(running, started)) == []


@pytest.mark.parametrize(
    ("bwrap", "said"),
    [(None, "sudo apt install bubblewrap"), ("/usr/bin/false", "none can be made here")],
)
def test_without_isolation_a_game_refuses_to_start(monkeypatch, bwrap, said):
    monkeypatch.setattr(host, "_try_sandbox", host._try_sandbox.__wrapped__)
    found = {"bwrap": bwrap}
    monkeypatch.setattr("shutil.which", lambda name, path=None: found.get(name, f"/usr/bin/{name}"))
    with pytest.raises(InputError, match=said):
        results_of(Command("true"))
