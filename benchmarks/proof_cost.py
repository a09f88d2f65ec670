"""How often a proof is right, and what it costs, on simulated programs with a planted fault.

python benchmarks/proof_cost.py [RUNS] [FIRST_SEED]

A run has 10 to 50 calls. The mender also rewords a third of the innocent steps, and suspects come in a random order.
A cost is the live calls of all plays over the calls of one run. The mender's calls are apart: one for each reply.
"""

import sys
from pathlib import Path
from statistics import median, quantiles

from harness import verdict

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.simulated_proofs import simulate

CASES = {
    "steady model": {},
    "noisy: 10% of plays end the other way": {"noise": 0.1},
    "noisy: 20%": {"noise": 0.2},
    "steady, two later steps can repair it": {"later": 2},
    "noisy, two later steps can repair it": {"noise": 0.2, "later": 2},
    "the same, by mends with no word in common": {"noise": 0.2, "later": 2, "alike": False},
    "no mender, the fault recurs in 30%": {"kind": "fresh", "recurs": 0.3},
    "no reply at fault, the check passes 50%": {"flaky": 0.5},
    "no reply at fault, the check passes 20%": {"flaky": 0.2},
    "no reply at fault, the check never passes": {"flaky": 0.0},
}
TARGET_COSTS = {"steady model": 10, "noisy: 20%": 20}


def main():
    runs, first = (int(sys.argv[place]) if sys.argv[place:] else usual for place, usual in ((1, 400), (2, 100_000)))
    print(f"{'':44}{'planted':>8}{'later':>7}{'innocent':>9}{'median':>8}{'90%':>7}")
    for name, options in CASES.items():
        proofs = [simulate(seed, **options) for seed in range(first, first + runs)]
        right = sum(proof.planted is not None and proof.first == proof.planted for proof in proofs)
        later = sum(proof.first in proof.helping[1:] for proof in proofs)
        innocent = sum(bool(set(proof.proven) - set(proof.helping)) for proof in proofs)
        costs = [proof.runs_worth for proof in proofs]
        row = f"{name:44}{right / runs:8.1%}{later / runs:7.1%}{innocent / runs:9.1%}"
        target = f"  {verdict(median(costs) <= TARGET_COSTS[name])}" if name in TARGET_COSTS else ""
        print(f"{row}{median(costs):8.1f}{quantiles(costs, n=10)[-1]:7.1f}{target}", flush=True)


if __name__ == "__main__":
    main()
