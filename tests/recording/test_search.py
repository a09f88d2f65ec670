"""The search's promises, on simulated programs. benchmarks/proof_cost.py measures them on more seeds."""

from random import Random

import pytest
from support.simulated_proofs import simulate

from moot.blame.methods.proof.sequential import ERROR_RATE, MOST_PAIRS, PairedTest, allowance


def test_with_a_steady_model_the_planted_step_is_proven_and_so_are_later_ones_that_repair_it():
    for seed in range(5000, 5005):
        proof = simulate(seed, later=2)
        assert sorted(proof.proven) == sorted(proof.helping)


@pytest.mark.real
@pytest.mark.parametrize("later", [0, 2])
def test_with_a_noisy_model_the_planted_step_is_proven_and_hardly_an_innocent_one(later):
    proofs = [simulate(seed, noise=0.2, later=later) for seed in range(5000, 5200)]
    assert sum(proof.first == proof.planted for proof in proofs) >= 180
    assert sum(not set(proof.proven) <= set(proof.helping) for proof in proofs) <= 10


@pytest.mark.real
@pytest.mark.parametrize("passing", [0, 0.2, 0.5, 0.8])
def test_where_no_reply_is_at_fault_there_is_seldom_a_proof(passing):
    assert sum(bool(simulate(seed, flaky=passing).proven) for seed in range(5000, 5200)) <= 10


def test_looking_after_every_pair_keeps_the_error_rate():
    luck, false = Random(0), 0
    for _ in range(2000):
        test = PairedTest(allowance(1))
        while test.pairs < MOST_PAIRS and not test.proven:
            test.add(luck.random() < 0.5, luck.random() < 0.5)
        false += test.proven
    assert 0.5 * allowance(1) < false / 2000 < 1.25 * allowance(1)
    assert sum(map(allowance, range(1, 1000))) <= ERROR_RATE
