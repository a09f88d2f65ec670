"""The steps that functions are made of. Each comes in two forms, and either is right under its own sentence.

A defect is one form's sentence over the other form's code. So defective code is always the clean code of
another docstring, and nothing but reading one against the other can tell them apart.
"""

from typing import NamedTuple


class Form(NamedTuple):
    sentence: str
    code: str


class Clause(NamedTuple):
    kind: str
    """The kind of defect that mixing its forms makes."""
    forms: tuple[Form, Form]


def _clause(kind: str, sentence: str, code: str, *forms: tuple[str, str]) -> Clause:
    """A clause from a sentence and its code, each with a gap, and the two ways to fill the gaps."""
    first, second = (Form(sentence.replace("…", words), code.replace("…", fragment)) for words, fragment in forms)
    return Clause(kind, (first, second))


# $xs is the list, $x one of its members, $n a threshold, $k a small number, and $a and $b are arguments.
_KEEP = "$xs = [$x for $x in $xs if …]"
_EACH = "$xs = [… for $x in $xs]"
_SCAN = "kept = []\nfor $x in $xs:\n    if $x == $n:\n        …\n    kept.append($x)\n$xs = kept"

# fmt: off
_SLICES = (
    _clause("off by one", "Use only the $xs … index $k.", "$xs = $xs[…]",
            ("before", ":$k"), ("up to and including", ": $k + 1")),
    _clause("off by one", "Use only the $xs … index $k.", "$xs = $xs[…]",
            ("starting at", "$k:"), ("after", "$k + 1 :")),
    _clause("off by one", "Use every second $x, beginning with the ….", "$xs = $xs[…::2]",
            ("first", "0"), ("second", "1")),
    _clause("wrong end", "Use only the … $k $xs.", "$xs = $xs[…]", ("first", ":$k"), ("last", "-$k:")),
    _clause("wrong end", "Leave out the … $k $xs.", "$xs = $xs[…]", ("first", "$k:"), ("last", ":-$k")),
)
_FILTERS = (
    _clause("boundary", "Keep those that are … $n.", _KEEP, ("above", "$x > $n"), ("at least", "$x >= $n")),
    _clause("boundary", "Keep those that are … $n.", _KEEP, ("below", "$x < $n"), ("at most", "$x <= $n")),
    _clause("boundary", "Discard any ….", _KEEP, ("under $n", "not $x < $n"), ("of $n or less", "not $x <= $n")),
    _clause("negation", "… the multiples of $k.", _KEEP, ("Keep only", "$x % $k == 0"), ("Discard", "$x % $k != 0")),
    _clause("logic", "Keep those that are ….", "$xs = [$x for $x in $xs if $x % 2 == 0 … $x > $n]",
            ("both even and over $n", "and"), ("even, over $n, or both", "or")),
    _clause("logic", "Discard any $x that is ….", "$xs = [$x for $x in $xs if $x % 2 == 0 … $x >= $n]",
            ("odd or under $n", "and"), ("odd as well as under $n", "or")),
    _clause("early exit", "Ignore ….", _SCAN,
            ("every $x that equals $n", "continue"), ("everything from the first $n onwards", "break")),
)
_CHANGES = (
    _clause("operator", "… each by $n.", _EACH, ("Raise", "$x + $n"), ("Lower", "$x - $n")),
    _clause("operator", "Add $n to each, … multiplying it by $k.", _EACH,
            ("before", "($x + $n) * $k"), ("after", "$x * $k + $n")),
    _clause("rounding", "Divide each by 7, rounding ….", _EACH, ("down", "$x // 7"), ("up", "($x + 6) // 7")),
    _clause("rounding", "Round each … to a multiple of 11.", _EACH,
            ("down", "$x - $x % 11"), ("up", "$x + -$x % 11")),
    _clause("wrong variable", "Multiply each by ….", _EACH,
            ("$a, then add $b", "$x * $a + $b"), ("$b, then add $a", "$x * $b + $a")),
)
_RESULTS = (
    _clause("order", "Return them, … first.", "return sorted($xs, reverse=…)",
            ("smallest", "False"), ("largest", "True")),
    _clause("order", "Number those left from 0, and return the (number, value) pairs, … first.",
            "return sorted(enumerate($xs), key=lambda pair: …pair[1])", ("lowest value", ""), ("highest value", "-")),
    _clause("wrong end", "Return the …, or None if there are none.", "return …($xs, default=None)",
            ("smallest", "min"), ("largest", "max")),
    _clause("empty case", "Return how many there are and their sum, or … if there are none.",
            "if not $xs:\n    return …\nreturn len($xs), sum($xs)", ("None", "None"), ("(0, 0)", "0, 0")),
)
# fmt: on

STAGES = (_SLICES, _FILTERS, _CHANGES, _RESULTS)
"""A function takes at most one clause from each, in this order. Every filter passes endlessly many values, no
change makes them all equal, and any one of them can sway the result (a bare sum would miss a zero). So no step
hides another's defect on every input."""
