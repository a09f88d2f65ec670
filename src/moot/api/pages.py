"""Writes reports, and serves them."""

from collections.abc import Callable
from pathlib import Path

from moot.api.logs import VERDICTS, passing_runs, ranker_of
from moot.api.serving import listen, serve
from moot.blame.patterns import Rules, named_rules
from moot.blame.pipeline import Reviewer, unjudged_method
from moot.blame.tally import Tally
from moot.errors import InputError
from moot.files import check_not_input, stamp_of, write_file
from moot.monitor import monitor
from moot.report.logs import LogReport
from moot.runs.outcomes import Outcomes
from moot.runs.source import Logs, RunSource


def write_report(
    path: Logs,
    to: str | Path,
    *,
    episode: str | None = None,
    metric: str = "score",
    trust: bool = False,
    answer: str | None = None,
    outcomes: str | Path | None = None,
    passing: Logs | None = None,
    weights: str | Path | None = None,
    agent_key: str | None = None,
    store: str | Path = VERDICTS,
    rules: Rules = None,
) -> bool:
    """Write a study, an episode or logs as one page, and return whether every file could be read.

    Where `store` holds a judge's verdict on a log or an episode, the page shows that.
    """
    to, source = Path(to), _source(path, outcomes, passing, agent_key, episode, answer)
    if to.suffix.lower() not in (".html", ".htm") or to.is_dir():
        raise InputError(f"{to}: name a file that ends in .html. For SVG, PNG and PDF, use --figures DIR.")
    check_not_input(to, source.paths)
    _check_rules(rules, source)
    if source.study:
        from moot.report.study import StudyReport

        page = StudyReport(source.study, metric=metric, episode=episode, trust=trust, verdicts=Path(store)).page()
    else:
        page = _log_report(source, metric, passing, weights, store, rules).page()
    source.outcomes.note_unused()
    for problem in source.problems:
        monitor().complain(problem)
    write_file(to, page)
    return not source.problems


def view(
    path: str | Path,
    *,
    port: int = 0,
    metric: str = "score",
    trust: bool = False,
    outcomes: str | Path | None = None,
    passing: Logs | None = None,
    weights: str | Path | None = None,
    agent_key: str | None = None,
    store: str | Path = VERDICTS,
    rules: Rules = None,
    ready: Callable[[str], None] = print,
) -> None:
    """Serve the report on this machine until interrupted. `ready` is given its address."""
    from moot.report.following import followed
    from moot.report.server import viewer

    if str(path) == "-":
        raise InputError("The viewer reads a log again on demand, so it needs a file. `moot report -` takes a stream.")
    _check_rules(rules, source := _source(path, outcomes, passing, agent_key))
    if source.study:
        from moot.report.study import StudyReport

        app = viewer(StudyReport(source.study, metric=metric, trust=trust, verdicts=Path(store)))
        with listen(port) as listener:
            return serve(app, listener, ready)
    if not Path(path).exists():
        raise InputError(f"{path} does not exist. The viewer can follow a folder from empty, once it is there.")
    report = _log_report(source, "score", passing, weights, store, rules)
    inputs = [Path(file) for file in (outcomes, weights) if file] + list(RunSource(passing or ()).files())
    options = (agent_key, passing, [(file.resolve(), stamp_of(file)) for file in inputs])
    with listen(port) as listener, followed(report, options) as logs:
        return serve(viewer(logs, logs.rows), listener, ready)


def _source(
    path: Logs,
    outcomes: str | Path | None,
    passing: Logs | None,
    agent_key: str | None,
    episode: str | None = None,
    answer: str | None = None,
) -> RunSource:
    """The page lists what could not be read, so that is not reported on the way."""
    return RunSource(path, Outcomes.of(outcomes, passing), agent_key, episode, answer, report=lambda problem: None)


def _check_rules(rules: Rules, source: RunSource) -> None:
    if rules and source.study:
        raise InputError(f"--rule is for logs and recordings, and {source.study} is a store of games.")


def _log_report(
    source: RunSource, metric: str, passing: Logs | None, weights: str | Path | None, store: str | Path, rules: Rules
) -> LogReport:
    if metric != "score":
        raise InputError(f"--metric needs a store, and {source.logs} is not one.")
    own = named_rules(rules)
    contrast = passing_runs(passing, source.agent_key, source, elsewhere := Tally(own), rules=own)
    return LogReport(
        source,
        Reviewer(ranker_of(weights), contrast, None, unjudged_method(None, weights), own),
        elsewhere,
        Path(store),
    )
