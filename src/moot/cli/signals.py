"""Ctrl-C and SIGTERM outside paid work, where there is nothing to wait for."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def ending_quietly() -> Iterator[None]:
    """Either signal leaves the block as a `KeyboardInterrupt`, so that files and workers are cleaned up."""
    hook, before = sys.unraisablehook, signal.signal(signal.SIGTERM, signal.default_int_handler)

    def unraisable(about: "sys.UnraisableHookArgs") -> None:
        # It came during a finaliser, where Python would print it and go on.
        if about.exc_type is KeyboardInterrupt:
            from threading import Timer

            Timer(0.05, signal.raise_signal, [signal.SIGTERM]).start()
        else:
            hook(about)

    sys.unraisablehook = unraisable
    try:
        yield
    except Exception as error:
        # An interrupt in the middle of an import can come out as another error.
        if _follows_interrupt(error):
            raise KeyboardInterrupt from None
        raise
    finally:
        sys.unraisablehook = hook
        signal.signal(signal.SIGTERM, before)


def _follows_interrupt(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, KeyboardInterrupt) or _follows_interrupt(error.__cause__ or error.__context__)
    )
