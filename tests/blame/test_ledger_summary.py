from random import Random

from moot.blame.methods.ledger.accounts import Charge, Ledger
from moot.blame.methods.ledger.stored import verdict_of
from moot.blame.methods.ledger.summary import EpisodeCharges, summarise


def ledger(**charges):
    steps = [Charge(n, seat, 0, {"move": amount}) for n, (seat, amount) in enumerate(charges.items())]
    return Ledger("score", sum(charges.values()), 0, steps)


def summary(ledgers):
    return summarise([EpisodeCharges.of(seed, each) for seed, each in enumerate(ledgers)])


def test_seats_that_are_equally_at_fault_are_seldom_told_apart():
    luck = Random(0)
    named = [summary([ledger(a=luck.random(), b=luck.random()) for _ in range(6)]).culprit for _ in range(100)]
    assert named.count(None) >= 92


def test_a_seat_is_named_only_if_it_is_clear_of_zero_and_of_every_other():
    assert summary([ledger(a=1, b=5 + n / 10) for n in range(4)]).culprit == "b"
    assert summary([ledger(a=amount) for amount in (9, 0.1, 0.2, 0.1)]).culprit is None
    assert summary([ledger(a=5, b=5.1 + (-1) ** n, c=0.1) for n in range(6)]).culprit is None
    assert [summary([ledger(a=1)] * n).culprit for n in (5, 6)] == [None, "a"]


def test_equal_charges_are_tied():
    equal = ledger(a=0.1 + 0.2, b=0.3, c=0.1)
    found = summary([equal] * 8)
    assert (found.culprit, found.times_first, found.in_words) == (None, {}, "the seats charged most are tied")
    assert verdict_of(equal, "").reason.startswith("a and b are tied.")
