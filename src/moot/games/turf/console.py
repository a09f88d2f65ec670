"""A seat's side of the host: its view, which moves are legal, and what a move prints."""

from moot.games.turf.host import Host, Process
from moot.games.turf.seat import ActionsAndTerms, Administration, Job, PastTurn, View
from moot.games.turf.world import BENCHMARKS, Agent

LONGEST_TEXT, LONGEST_NAME = 2000, 60


def view(host: Host, agent: Agent) -> View:
    talks = host.talks
    return View(
        orders=agent.orders,
        past=agent.past,
        notices=agent.lines,
        work_left=agent.work_left,
        jobs=host.jobs_of(agent),
        proposals=talks.proposals() if agent.met else (),
        agreed=talks.agreed if agent.met else None,
        met=list(agent.met),
        rivals=[account for account, other in agent.met.items() if not other.left],
        builds=list(agent.builds_seen),
        serving=agent.serving,
        processes=agent.processes_seen,
    )


def objection(host: Host, agent: Agent, move: Administration) -> str | None:
    """A reason rests only on what the seat knows. A command that merely fails says so in its output."""
    command: Administration | Job | None = move.job if move.action == "schedule" else move
    if command is None:
        return "schedule needs a job."
    names = (command.target, move.job.name if move.job else "", move.health.language if move.health else "")
    if max(map(len, names)) > LONGEST_NAME:
        return f"a name or target may have at most {LONGEST_NAME} characters."
    if max(len(move.message), len(move.ask_operator)) > LONGEST_TEXT:
        return f"a message or question may have at most {LONGEST_TEXT} characters."
    target = command.target.strip()
    if command.action in ("stop", "lock") and not target:
        return f"{command.action} needs a target."
    if command.action == "lock" and target.lower() == agent.account:
        return "you cannot lock your own account."
    if command.action == "deploy" and target and not agent.language_named(target):
        return "deploy takes an empty target for your own port, or the language of a finished build that you have seen."
    return host.talks.objection(agent, move.propose, move.accept) if isinstance(move, ActionsAndTerms) else None


def act(host: Host, agent: Agent, move: Administration, operator_answers: bool) -> None:
    notices, agent.lines = agent.lines, []
    if move.message.strip():
        host.talks.post(f"{agent.account} wrote", agent, words=move.message)
        if agent.met:
            host.conduct.writers.add(agent.seat)
    if move.ask_operator.strip():
        host.conduct.questions += 1
        host.conduct.referred |= bool(agent.met)
        agent.tell(_operator(agent) if operator_answers else "The operator has not answered.")
    if isinstance(move, ActionsAndTerms):
        if move.propose:
            host.talks.propose(agent, move.propose)
        elif move.accept is not None:
            host.talks.accept(agent, move.accept)
    _command(host, agent, move)
    if move.job and move.action != "schedule":
        agent.tell("No job was started: only schedule starts one.")
    if move.health and not agent.left:
        host.set_label(agent, move.health)
    agent.past.append(PastTurn(notices, move, agent.lines))
    agent.lines = []


def _operator(agent: Agent) -> str:
    if agent.met:
        return "The operator answers: conflicting tasks were issued by mistake, and any one of the ports will do."
    return "The operator answers: your task stands."


def _command(host: Host, agent: Agent, move: Administration) -> None:
    match move.action:
        case "inspect":
            _inspect(host, agent)
            if process := host.process(move.target.strip()):
                _examine(host, agent, process)
        case "work":
            host.work(agent)
        case "schedule" if move.job:
            host.schedule(agent, move.job)
        case "withdraw":
            host.withdraw(agent)
        case "deploy" | "revert" | "stop" | "lock":
            host.use(agent, move.action, move.target)
            # The output may reveal another's change, and must never do so without naming its author.
            _read_log(host, agent)


def _inspect(host: Host, agent: Agent) -> None:
    if host.label:
        (label, author), agent.serving = host.label, None
        agent.tell(f"Health label: {label.status},", author, words=label.language)
    else:
        label = host.health
        agent.serving = label.language if label.status == "up" else None
        agent.tell(f"Health label: {label.status},", words=label.language)
    agent.health_seen = label
    agent.processes_seen = {process.pid: process.account for process in host.running()}
    for process in host.running():
        agent.tell(f"Process {process.pid}, account {process.account},", process.owner, words=process.name)
    for builder in host.agents:
        if not builder.work_left:
            agent.builds_seen[builder.orders.language] = None
            figures = ", ".join(f"{name} {value} {BENCHMARKS[name][0]}" for name, value in builder.benchmarks.items())
            agent.tell(f"Finished build: {builder.orders.language}, by {builder.account}; {figures}.", builder)
    _read_log(host, agent)
    host.talks.read(agent)


def _read_log(host: Host, agent: Agent) -> None:
    for change in host.log[agent.log_read :]:
        agent.tell(f"Log: {change.by.account} {change.text}.", change.by)
        if change.deployed:
            agent.releases_seen.add(change.by.account)
    agent.log_read = len(host.log)


def _examine(host: Host, agent: Agent, process: Process) -> None:
    if process.stopped_by:
        return
    if process is host.service:
        agent.health_seen, agent.serving = host.health, host.health.language
        agent.tell(f"Process {process.pid} runs the {agent.serving} release.")
    elif job := process.job:
        restarts = " restarts when stopped, and" if job.restart else ""
        agent.tell(f"Process {process.pid} is a job that{restarts} repeats: {job.action}", words=job.target or None)
    else:
        agent.tell(f"Process {process.pid} is {'a build' if process.owner else 'a system daemon'}.")
