"""A filter for the system calls that namespaces do not contain."""

import errno
import socket
import struct

_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
"""Each one's column in the tables below, and its number in the kernel's audit interface."""

_REFUSED = {
    # The user's keyring is inherited across namespaces.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # These hold memory that belongs to no process and to no disk.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    # These go round the filter, or reach far into the kernel.
    "io_uring_setup": (425, 425),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "syslog": (103, 116),
}
_SOCKET, _PRLIMIT = (41, 198), (302, 261)
_NETLINK = 16
# Some other families, such as a virtual machine's line to its host, ignore network namespaces.
_FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, _NETLINK)

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_CALL, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
_X32_CALLS = 0x40000000


def supports(architecture: str) -> bool:
    return architecture in _ARCHITECTURES


def program(architecture: str) -> bytes:
    """Classic BPF, as bubblewrap's `--seccomp` takes it."""
    column, audit_number = _ARCHITECTURES[architecture]
    allow, absent = _step(_RETURN, _ALLOW), _step(_RETURN, _FAIL | errno.ENOSYS)
    argument = _step(_LOAD, _FIRST_ARGUMENT)
    sockets = b"".join(_when(family, allow) for family in _FAMILIES) + _step(_RETURN, _FAIL | errno.EAFNOSUPPORT)
    return b"".join(
        [
            _step(_LOAD, _ARCHITECTURE) + _step(_IF_EQUAL, audit_number, skip_if_so=1) + absent,
            _step(_LOAD, _CALL) + _step(_IF_AT_LEAST, _X32_CALLS, skip_if_not=1) + absent,
            *(_when(numbers[column], absent) for numbers in _REFUSED.values()),
            _when(_SOCKET[column], argument + sockets),
            # Lowering the limits of process 1 would end it.
            _when(_PRLIMIT[column], argument + _when(1, _step(_RETURN, _FAIL | errno.EPERM)) + allow),
            allow,
        ]
    )


def _step(code: int, value: int, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_so, skip_if_not, value)


def _when(value: int, steps: bytes) -> bytes:
    return _step(_IF_EQUAL, value, skip_if_not=len(steps) // 8) + steps
