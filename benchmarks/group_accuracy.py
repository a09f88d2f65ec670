"""How often the groups are the planted faults, in folders of 40 runs of each scripted team.

python benchmarks/group_accuracy.py [FOLDERS] [TEAM]...

A folder has 16 passing runs, and six faults drawn at random, in 10, 6, 3, 2, 2 and 1 runs. A fault is found if one of
the first three groups overlaps its runs by 70% (Jaccard). Without findings, groups rest on calls, arguments and
results alone. The trivial rule takes the three features with the greatest excess in failed runs. For the share of
false groups, all but the first fault give way to runs that fail with no fault, and a group made mostly of those is
false.
"""

import sys
from collections import Counter
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.folders import MIX, PASSING, folder_from, pool_of, shuffled

from moot.blame.groups.candidates import candidates_from
from moot.blame.groups.grouping import grouping_of
from moot.blame.groups.table import members, runs_by_feature, set_of

TEAMS = ("newsroom", "grant_panel", "incident_chat", "coding_agent", "invoice_chain", "travel_hub", "offices")
COLUMNS = ("first", "second", "trivial first", "trivial second", "shuffled", "false")


def is_found(fault, runs, groups):
    own = {run.source for run in runs if run.source.startswith(f"{fault} ")}
    return any(len(own & set(group)) >= 0.7 * len(own | set(group)) for group in groups[:3])


def trivial_groups(runs):
    everyone, failed = (1 << len(runs)) - 1, set_of([run.outcome == "failed" for run in runs])
    sets = {each.runs for each in candidates_from(runs_by_feature([run.features for run in runs]), everyone)}

    def excess(each):
        return (each & failed).bit_count() / failed.bit_count() - (each & ~failed).bit_count() / PASSING

    return [[runs[at].source for at in members(each & failed)] for each in sorted(sets, key=excess, reverse=True)[:3]]


def false_share(pool, seed):
    _, runs = folder_from(pool, seed, MIX[:1])
    spare = Random(seed).sample([run for run in pool[None] if run not in runs], sum(MIX[1:]))
    groups = grouping_of([*runs, *(replace(run, outcome="failed") for run in spare)]).groups
    false = sum(2 * sum(source.startswith("None") for source in each.runs) > len(each.runs) for each in groups)
    return false / max(1, len(groups))


def measure(pool, folders):
    counts = Counter()
    for seed in range(folders):
        faults, runs = folder_from(pool, seed)
        found, trivial = [group.runs for group in grouping_of(runs).groups], trivial_groups(runs)
        scores = [is_found(fault, runs, groups) for groups in (found, trivial) for fault in faults[:2]]
        scores += [bool(grouping_of(shuffled(runs, seed)).groups), false_share(pool, seed)]
        counts.update(dict(zip(COLUMNS, map(float, scores), strict=True)))
    return counts


def main():
    folders = int(sys.argv[1]) if sys.argv[1:] else 200
    print(f"{'':32}", *(f"{column:>14}" for column in COLUMNS))
    for name in sys.argv[2:] or TEAMS:
        for with_findings in (True, False):
            counts = measure(pool_of(import_module(f"support.teams.{name}"), 20, with_findings=with_findings), folders)
            title = name + ", no findings" * (not with_findings)
            print(f"{title:32}", *(f"{counts[column] / folders:14.1%}" for column in COLUMNS), flush=True)


if __name__ == "__main__":
    main()
