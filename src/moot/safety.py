"""Keeps text from users, logs and models inert."""

import re

# Control codes other than tab and newline, the marks that reorder text, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with anything that a terminal would obey spelled out as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def well_formed(text: str) -> str:
    """The text with any lone surrogate, such as half of a cut emoji, spelled out so that it can be encoded."""
    return text.encode(errors="backslashreplace").decode()


def spreadsheet_cell(text: str) -> str:
    """The text so that a spreadsheet will not run it as a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula and not re.fullmatch(r"[+-]?[\d.]+", text) else text


def clip(text: str, most: int) -> str:
    """The start and the end of a long text, saying how much lay between."""
    if len(text) <= most:
        return text
    return f"{text[: most * 2 // 3]} [{len(text) - most} characters left out] {text[-(most // 3) :]}"
