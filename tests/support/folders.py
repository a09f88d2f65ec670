"""Folders of a scripted team's runs, in which some faults are common and some are rare."""

from dataclasses import replace
from random import Random

from moot.blame.evidence import Evidence
from moot.blame.groups.features import features_of
from moot.blame.groups.members import Member
from moot.blame.groups.table import PackedFeatures
from moot.blame.methods.evidence.findings import findings_in
from moot.readers import read_messages
from support.teams.script import Script

MIX, PASSING = (10, 6, 3, 2, 2, 1), 16


def script_of(team, fault, seed):
    team.play(script := Script(seed, fault, team.FORMAT))
    return script


def member_of(team, fault, seed, *, with_findings=True):
    """Its source starts with its fault."""
    (trace,) = read_messages(script_of(team, fault, seed).messages, source=f"{fault} {seed}")
    run = Evidence(trace)
    features = features_of(run, findings_in(run) if with_findings else (), ())
    return Member(trace.source, "failed" if fault else "passed", PackedFeatures.of(features), None, None)


def pool_of(team, each, **options):
    """By fault, that many runs, and four times as many that pass."""
    sizes = dict.fromkeys(team.FAULTS, each) | {None: 4 * each}
    return {fault: [member_of(team, fault, seed, **options) for seed in range(n)] for fault, n in sizes.items()}


def folder_from(pool, seed, mix=MIX):
    """The faults, the commonest first, and the runs."""
    random = Random(seed)
    faults = random.sample([fault for fault in pool if fault], len(mix))
    sizes = zip((*faults, None), (*mix, PASSING), strict=True)
    return faults, [run for fault, size in sizes for run in random.sample(pool[fault], size)]


def shuffled(runs, seed):
    outcomes = Random(seed).sample([run.outcome for run in runs], len(runs))
    return [replace(run, outcome=outcome) for run, outcome in zip(runs, outcomes, strict=True)]
