"""Keeps text from users, logs and models inert, and keys out of what Moot writes."""

import re

MASK = "[masked]"

# Control codes other than tab and newline, the marks that reorder text, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        (?:sk|pk|rk)[-_](?=[\w-]{0,200}\d)[\w-]{16,}
      | (?:gh[pousr]|github_pat|hf|gsk|lsv2|npm)_\w{20,}
      | (?:xox[abeprs]|glpat|xai|pplx|tvly)-[\w-]{16,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}
      | AIza[\w-]{30,}
      | ya29\.[\w-]{20,}
      | eyJ[\w-]{8,2000}\.[\w-]{8,8000}\.[\w-]{8,}
      | -----BEGIN[A-Z ]{0,30}PRIVATE\ KEY-----[\w\s+/=\\:,]*(?:-----END[A-Z ]{0,30}PRIVATE\ KEY-----)?
    )""",
    re.VERBOSE,
)
_NAMED = re.compile(
    r"""(?P<name>
        \b(?:bearer|authorization:\ basic)\ (?=[\w.~+/=-]{16})
      | (?:api[-_]?key|secret(?:[-_]access)?(?:[-_]?key)?|(?:access|auth|refresh|api|_)[-_]?token|passw(?:or)?d)
        \\?["']?\ ?[:=]\ ?\\?["']?(?=[^\s"'\\,;&]{8})
    )[^\s"'\\,;&]+""",
    re.VERBOSE | re.IGNORECASE,
)
_URL_PASSWORD = re.compile(r"(?P<name>://[^\s/:@]{1,100}:)[^\s/@]{1,200}(?=@)")


def printable(text: str) -> str:
    """The text with anything that a terminal would obey spelled out as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def well_formed(text: str) -> str:
    """The text with any lone surrogate, such as half of a cut emoji, spelled out so that it can be encoded."""
    return text.encode(errors="backslashreplace").decode()


def mask_secrets(text: str) -> str:
    """The text without anything shaped like a key, a token or a password."""
    text = _TOKEN.sub(MASK, text)
    text = _NAMED.sub(rf"\g<name>{MASK}", text)
    return _URL_PASSWORD.sub(rf"\g<name>{MASK}", text)


def spreadsheet_cell(text: str) -> str:
    """The text so that a spreadsheet will not run it as a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula and not re.fullmatch(r"[+-]?[\d.]+", text) else text


def clip(text: str, most: int) -> str:
    """The start and the end of a long text, saying how much lay between."""
    if len(text) <= most:
        return text
    return f"{text[: most * 2 // 3]} [{len(text) - most} characters left out] {text[-(most // 3) :]}"
