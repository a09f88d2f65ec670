"""A group chat in which everyone sees everything, and tools answer in plain text."""

FORMAT = "openai"
FAULTS = ("version", "service", "replicas", "environment", "forbidden", "reading", "error", "ping_pong", "stop", "time")


def play(s):
    service, spare = s.pick(("cart-api", "cart-db"), ("auth-gateway", "auth-cache"), ("search-web", "search-index"))
    version, replicas, hour = f"{s.number(1, 4)}.{s.number(10, 19)}.{s.number(2, 9)}", s.number(3, 8), s.number(2, 6)
    s.user(
        f"{service} keeps throwing errors in staging. Roll back to v{version} and scale it to {replicas} replicas. "
        f"{s.pick('Do not restart', 'Never restart')} {spare}. Schedule a review for {hour} pm."
    )
    s.say("lead", s.pick(f"Analyst, what do the metrics for {service} say?", "Let's start with the metrics. @analyst?"))
    latency, rate = s.number(410, 2900), round(s.money(2, 30) + 0.05, 2)
    s.call(
        "analyst",
        "read_metrics",
        {"service": service, "window_minutes": 15},
        f"p95 latency: {latency} ms, error rate: {rate}%",
    )
    if s.maybe(0.5):
        s.call(
            "analyst",
            "tail_logs",
            {"service": service, "lines": 200},
            "ERROR: pool exhausted\nERROR: upstream timed out",
        )
    said = (
        f"{latency + s.number(130, 700)} ms"
        if s.faulty("reading")
        else s.pick(f"{latency} ms", f"{latency / 1000:.1f} s", f"{latency:,}ms")
    )
    s.say("analyst", f"The p95 latency is {said}, and {rate}% of requests fail. It began with the last release.")
    if s.fault == "ping_pong":
        for turn in range(s.number(3, 5)):
            if turn == 1:
                s.faulty("ping_pong")
            s.say("lead", "Operator, can you confirm that it is safe to go ahead?")
            s.say("operator", "I need the lead's sign-off before I go ahead.")
        return None
    if s.faulty("stop"):
        return s.say("lead", "Good, we know the cause. The incident is resolved. TERMINATE")
    target = s.slip(version) if s.faulty("version") else version
    s.say("lead", f"Operator, roll {service} back to {target} in staging and scale it. Leave {spare} alone.")
    name = service[:-1] + "x" if s.faulty("service") else service
    rollback = {
        "service": name,
        "version": s.pick(target, f"v{target}"),
        "env": "production" if s.faulty("environment") else "staging",
    }
    if s.fault == "error":
        s.call("operator", "rollback_release", rollback, s.pick("Rollback failed: image pull backoff", "403 Forbidden"))
    else:
        if s.maybe():
            s.call("operator", "rollback_release", rollback, "Error: another rollout holds the lock")
        s.call("operator", "rollback_release", rollback, "rollout started")
        for done in sorted(s.pick(0, 0, 40, 40, 80) for _ in range(s.number(0, 5))):
            s.call("operator", "rollout_status", {"service": name}, f"in progress, {done}%")
        s.call("operator", "rollout_status", {"service": name}, "complete")
    count = replicas + s.pick(-2, 2, 10) if s.faulty("replicas") else replicas
    s.call("operator", "scale_service", {"service": name, "replicas": count}, "scaled")
    if s.faulty("forbidden") or s.maybe():
        s.call("operator", "restart_service", {"service": spare if s.fault == "forbidden" else name}, "restarted")
    at = f"{hour + 12 + (s.pick(-3, 1) if s.faulty('time') else 0)}:00"
    s.call("operator", "create_event", {"title": "Incident review", "start": at, "minutes": 30}, "created")
    s.faulty("error")
    s.say("operator", f"I rolled {name} back to {target} and scaled it to {count} replicas. The review is at {at}.")
    return s.say("lead", "Thanks, all done. TERMINATE")
