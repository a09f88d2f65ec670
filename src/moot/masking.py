"""Keeps keys out of what Moot writes. Mask first and cut or quote afterwards: half a key no longer looks like one."""

import html
import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from itertools import accumulate
from operator import is_
from typing import Any, TypeVar, cast

MASK = "[masked]"
_T = TypeVar("_T")
_Span = tuple[int, int]

# One round undoes any depth of JSON in JSON, or of URLs in URLs. Further rounds are for one kind inside another.
_ROUNDS = 10
_ESCAPE = re.compile(
    r"""\\++(?:u(?P<u>[0-9a-fA-F]{4})|x(?P<x>[0-9a-fA-F]{2})|(?P<letter>[bfnrt"'/]|(?:e|033)(?=\[)))?
      | %(?:25)*(?P<percent>[0-9a-fA-F]{2})
      | &(?:amp;)*(?:amp|quot|apos|lt|gt|\#[0-9]{2,3}|\#x[0-9a-fA-F]{2});
      | \x1b(?:\[[0-9;:?]*+[A-Za-z]|\(B)""",
    re.VERBOSE,
)
_LETTERS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "e": "\x1b", "033": "\x1b"}

# What each kind of key starts with, and what follows. `other` passes over a near miss, so that it is read only once.
_SHAPES = {
    "sk- sk_ pk- pk_ rk- rk_ xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp- glpat- xai- pplx- tvly-": r"[\w-]{16,}",
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ hf_ gsk_ lsv2_ whsec_": r"\w{20,}",
    "npm_ r8_": r"[A-Za-z0-9]{20,}",
    "AKIA ASIA": r"[A-Z0-9]{16}(?![A-Z0-9])",
    "AIza ya29. nvapi- pypi-AgE": r"[\w-]{20,}",
    "eyJ": r"[\w-]{8,}+(?:\.[\w-]{8,}+\.[\w-]{8,}|(?P<other>))",
    "-----BEGIN": r"""[A-Z ]{0,30}PRIVATE\ KEY[A-Z ]{0,6}-----
        (?:(?:[^-]|-(?!----))*+-----END[A-Z ]{0,50}-----|(?:\s*+[\w+/=]{16,})+)""",
}
# Each pattern opens with plain text, which `re` finds fast. A key starts a word, or follows a colour code.
_KEYS = {
    start: re.compile(
        rf"{(text := re.escape(start))}(?:(?<![A-Za-z0-9]{text})|(?<=[\d\[][mK]{text})|(?<=\(B{text})){rest}",
        re.VERBOSE | re.ASCII,
    )
    for starts, rest in _SHAPES.items()
    for start in starts.split()
}
_KEYS_ANYWHERE = {
    start: re.compile(re.escape(start) + rest, re.VERBOSE | re.ASCII)
    for starts, rest in _SHAPES.items()
    for start in starts.split()
}
_URL_PASSWORD = re.compile(r"""://[^\s/:@"'<>]{0,100}:(?![$<{*]|\d+[?#,])([^\s/"<>]{1,200})@(?=[\w\[])""")

# A name, whatever joins it to its value, and the opening quote. It is matched against lower case.
_NOUNS = ("key", "token", "secret", "pass", "pwd", "credential", "bearer", "authorization")
_NAME = re.compile(
    r"""(?:bearer|authorization\W{1,8}(?:basic|token))[ +]+
      | (?:key|token|secret|pass(?:word|wd|phrase)?|pwd|credential|authorization)s?(?P<end>)
        (?: ["'`*\]]{0,3}[ \t]*+
            (?::\ ?str\ ?=|=>|:=|[:=]|>(?=[^\s<]{6,200}</)|(?<=\ )(?:is:?\ |provided:)|,?\s*+["']?value["']?:)
            [*\s]*+(?:\[\s*+(?=["']))?
          | (?P<flag>\ +|["'],\s*+)(?![-=:]) )
        (?P<quote>[bf]?\\*+["'`])?""",
    re.VERBOSE | re.ASCII,
)
_PASSWORD = r"pass(?:word|wd|phrase)|[^a-z]pwd|(?:db|smtp|user|admin)_pass|(?-i:_PASS)"
_SECRET_NAME = re.compile(
    rf"(?:(?P<password>{_PASSWORD})|secret|(?:api|access|secret|auth|refresh|private)[-_ ]?(?:key|token))$", re.I
)
# These name secrets and much else, so the value decides.
_VAGUE_NAME = re.compile(r"(?:key|token|secret|credential|authorization|pwd)s?$", re.I)
_PUBLIC_NAME = re.compile(
    r"(?:public|cache|page|next|continuation|trial|idempotency|primary|partition|sort|site)[-_ ]?(?:key|token)s?$",
    re.I,
)
_ASSIGNED = re.compile(
    r"""(?:api[-_]?key|secret(?:[-_]access)?(?:[-_]?key)?|(?:access|auth|refresh|api|_)[-_]?token|passw(?:or)?d)
        \\?["']?\ ?[:=]\ ?\\?["']?$ | (?P<url>://[^\s/:@]+:$)""",
    re.VERBOSE | re.IGNORECASE,
)
_FLAG = re.compile(r"--[\w-]+$")
# Where a bare word is a value and no variable: in a shell's or a YAML file's spelling.
_SETTING = re.compile(r"(?<=[A-Z]{3})=|(?:=|: )[a-z-]{8,}\r?$", re.M)
_VALUE = re.compile(r"""[^\s"'`\\,;&<\x1b]*""")
_VAGUE_VALUE = re.compile(r"[\w+/.~-]*=*", re.ASCII)
_PLACEHOLDER = re.compile(
    r"""[<{\[(,)~]|/[a-z]+/|\.+/|\$(?:[{(]|[A-Za-z_]+$|[A-Z\d_]+$)|%[(s]|https?:|[\WxX]+$|[A-Z]+(?:_[A-Z]+\d?)+$
      | (?i:.*\[masked\]|\D*(?:your|[-_ ]here$)|(?:(?:x|api|access|auth|key|token|secret|password)[-_ ]?)+$
      | (?:placeholder|changeme|redacted|undefined|required|optional|incorrect|string|anything|postgres)$)""",
    re.VERBOSE,
)
_CODE = re.compile(r"[^\W\d][\w.]*[(\[]|(?:[^\W\d]\w*(?:\.[^\W\d]\w*)+|[A-Za-z_-]+|[a-z]+(?:_[a-z]+\d*)+)\W*$|.*[^ -~]")
_PHRASE = re.compile(r"(?!.*(?:pass|must|required))[a-z\d -]+")
# Generated text switches between letters, digits and cases, or runs on for longer than a word.
_MIXED = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]{2}|[A-Z][a-z][A-Z]")
_UNBROKEN = re.compile(r"[A-Za-z0-9]{16}|\d[A-Za-z0-9]{8}")

_key_variables: set[str] = set()


def mask_secrets(text: str) -> str:
    """The text without any live key, or anything shaped or named like a key, however it is escaped."""
    return _mask(text, _live_keys(), _recognised)


def mask_keys(text: str, keys: Collection[str]) -> str:
    """The text without these keys, however they are escaped, and otherwise whole."""
    return _mask(text, keys, lambda text: iter(()))


def mask_whole_keys(text: str, keys: Collection[str] = ()) -> str:
    """Masks only live keys, these keys, and what is shaped like a key. It is quick, and spares a tool's password."""
    keys = [*keys, *_live_keys()]
    suspect = any(key[:6] in text for key in keys) or any(
        pattern.search(text) for start, pattern in _KEYS_ANYWHERE.items() if start in text
    )
    return _mask(text, keys, _shaped) if suspect else text


def masked(value: _T) -> _T:
    """Any nesting of strings, dicts, lists, tuples and dataclasses, masked. What holds no key is not copied."""
    return cast(_T, _masked(value, "", _live_keys()))


def holds_key(text: str) -> bool:
    """Stricter than masking, for refusing a text: a password that a story tells of is no key."""

    def outright(text: str) -> Iterator[_Span]:
        yield from _shaped(text)
        for start, end in _recognised(text):
            value, assigned = text[start:end], _ASSIGNED.search(text, max(0, start - 120), start)
            if (len(value) >= 16 and _is_random(value)) or (assigned and (len(value) >= 8 or assigned["url"])):
                yield start, end

    return _mask(text, [key for key in _live_keys() if _is_random(key)], outright) != text


def mask_variable(name: str) -> None:
    """From now on, treat this environment variable as a key, whatever its name."""
    _key_variables.add(name)


def is_live(key: str) -> bool:
    """Whether a key in use can be told from ordinary text. Local servers are given such words as `ollama`."""
    return len(key) >= (6 if _MIXED.search(key) else 8) and not (key.isalpha() and _PLACEHOLDER.match(key))


def _masked(value: Any, name: object, keys: Collection[str]) -> Any:
    if name and isinstance(name, str) and isinstance(value, str | int) and _is_secret(name[-40:], str(value)):
        return MASK
    if isinstance(value, str):
        return _mask(value, keys, _recognised)
    if isinstance(value, dict):
        # A variable or a header is often written {"name": ..., "value": ...}.
        names = {"value": value.get("name") or value.get("key") or name}
        items = [(_masked(key, "", keys), _masked(each, names.get(key, key), keys)) for key, each in value.items()]
        same = all(key is old and each is value[old] for (key, each), old in zip(items, value, strict=True))
        return value if same else dict(items)
    if isinstance(value, list | tuple):
        flags = (each if isinstance(each, str) and each.startswith("--") else name for each in (name, *value))
        parts = [_masked(each, flag, keys) for each, flag in zip(value, flags, strict=False)]
        return value if all(map(is_, parts, value)) else getattr(value, "_make", type(value))(parts)
    if is_dataclass(value) and not isinstance(value, type):
        before = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
        changed = {field: new for field, old in before.items() if (new := _masked(old, "", keys)) is not old}
        return replace(value, **changed) if changed else value
    return value


def _live_keys() -> Collection[str]:
    # Reading `os.environ` decodes every variable, which takes longer than masking a line.
    return _keys_of(tuple(getattr(os.environ, "_data", os.environ).items()), frozenset(_key_variables))


@lru_cache(maxsize=1)
def _keys_of(environment: object, named: frozenset[str]) -> Collection[str]:
    def is_credential(name: str, value: str) -> bool:
        vague = name.upper().endswith(("_KEY", "_TOKEN")) and not _PUBLIC_NAME.search(name)
        return bool(vague or _SECRET_NAME.search(name)) and not os.access(value, os.F_OK)

    values = {value.strip() for name, value in os.environ.items() if name in named or is_credential(name, value)}
    return list(filter(is_live, values))


def _mask(text: str, keys: Collection[str], find: Callable[[str], Iterator[_Span]]) -> str:
    pieces, done = [], 0
    for start, end in sorted(_spans(text, keys, find, _ROUNDS)):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]]) if pieces else text


def _spans(text: str, keys: Collection[str], find: Callable[[str], Iterator[_Span]], rounds: int) -> list[_Span]:
    """Where secrets lie in the text, as it stands and as it decodes."""
    if len(text) < 4:
        return []
    spans = [*find(text), *(found.span() for key in keys if key in text for found in re.finditer(re.escape(key), text))]
    if not rounds or not any(mark in text for mark in "\\%&\x1b") or (decoded := _ESCAPE.sub(_decode, text)) == text:
        return spans
    if inner := _spans(decoded, {*keys, *(_ESCAPE.sub(_decode, key) for key in keys)}, find, rounds - 1):
        escapes = list(_ESCAPE.finditer(text))
        shrunk = [0, *accumulate(len(escape[0]) - len(_decode(escape)) for escape in escapes)]
        starts = [escape.start() - by for escape, by in zip(escapes, shrunk, strict=False)]
        ends = [escape.end() - by for escape, by in zip(escapes, shrunk[1:], strict=True)]
        spans += [(a + shrunk[bisect_right(ends, a)], b + shrunk[bisect_left(starts, b)]) for a, b in inner]
    return spans


def _decode(escape: re.Match[str]) -> str:
    if escape.lastgroup == "letter":
        return _LETTERS.get(escape["letter"], escape["letter"])
    if escape.lastgroup:
        return chr(int(escape[escape.lastgroup], 16))
    return {"\\": "\\", "\x1b": ""}.get(escape[0][0], html.unescape(escape[0]))


def _shaped(text: str) -> Iterator[_Span]:
    for start, pattern in _KEYS.items():
        for found in pattern.finditer(text) if start in text else ():
            if not found.lastgroup and (_UNBROKEN.search(found[0]) or _is_random(found[0])):
                yield found.span()


def _recognised(text: str) -> Iterator[_Span]:
    yield from _shaped(text)
    if "@" in text:
        yield from (found.span(1) for found in _URL_PASSWORD.finditer(text) if not _PLACEHOLDER.match(found[1]))
    yield from _named(text)


def _named(text: str) -> Iterator[_Span]:
    # Lowering bytes keeps every letter in its place.
    lower = text.encode("ascii", "replace").lower().decode()
    at = 0 if any(noun in lower for noun in _NOUNS) else len(text)
    while found := _NAME.search(lower, at):
        start = at = found.end()
        end = found.start("end")
        name = "token" if end < 0 else text[max(0, end - 40) : end]
        if found["flag"] and not _FLAG.search(name):
            at = end
            continue
        named = _SECRET_NAME.search(name)
        value = cast(re.Match[str], (_VALUE if named else _VAGUE_VALUE).match(text, start))[0]
        if named and named["password"] and (quote := (found["quote"] or "").lstrip("bf")):
            whole = re.match(rf"(\w.*?)(?<!\\){re.escape(quote)}", text[start : start + 200])
            value = whole[1] if whole and _is_secret(name, whole[1]) else value
        value = value if found["quote"] else value.rstrip(".)]}")
        literal = found["quote"] or (end > 0 and _SETTING.match(text, end))
        if _is_secret(name, value, literal=bool(literal)) or (end < 0 and len(value) > 15 and _UNBROKEN.search(value)):
            yield start, start + len(value)
        at += len(value) if named or end < 0 else 0


def _is_secret(name: str, value: str, *, literal: bool = True) -> bool:
    """Whether the value under this name is a secret, and not a placeholder, a description or code."""
    if len(value) < 6 or not (named := _SECRET_NAME.search(name)):
        vague = len(value) >= 20 and _VAGUE_NAME.search(name) and not _PUBLIC_NAME.search(name)
        return bool(vague and _VAGUE_VALUE.fullmatch(value) and _is_random(value) and _UNBROKEN.search(value))
    if " " in value and not (named["password"] and _PHRASE.fullmatch(value)):
        return False
    if len(value) >= 16 and _VAGUE_VALUE.fullmatch(value) and _is_random(value):
        return True
    plain = _PLACEHOLDER.match(value[:200]) or (not literal and _CODE.match(value[:200]))
    return not plain and len(value) >= (6 if named["password"] else 8)


def _is_random(text: str) -> bool:
    return len(_MIXED.findall(text[:500])) >= 3
