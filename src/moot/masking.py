"""Keeps keys out of what Moot writes."""

import re

MASK = "[masked]"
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


def mask_secrets(text: str) -> str:
    """The text without anything shaped like a key, a token or a password."""
    text = _TOKEN.sub(MASK, text)
    text = _NAMED.sub(rf"\g<name>{MASK}", text)
    return _URL_PASSWORD.sub(rf"\g<name>{MASK}", text)
