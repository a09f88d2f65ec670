"""Peers who hand the work on and back, with no lead. They are terse, and their tools answer in lines of `key: value`."""

FORMAT = "openai"
FAULTS = (
    "reel",
    "runtime",
    "quote",
    "lost_note",
    "own_way",
    "swallowed",
    "guessed",
    "retries",
    "hot_potato",
    "parked",
    "wrong_day",
    "client",
)


def play(s):
    reel, day = f"EP{s.number(101, 412)}-{s.pick('A', 'C')}", s.day()
    client = s.pick("dana@kestrel.example", "ops@lumen.example")
    note, short, field, good, bad = s.pick(
        ("Client insists on stereo, they can't play surround.", "audio: stereo", "audio", "stereo", "surround"),
        ("No watermark on this one.", "clean picture pls", "watermark", False, True),
        ("Subtitles need to be burned in.", "subs burned in", "subtitles", "burned_in", "sidecar"),
        ("File size tops out at 8 GB on their end.", "max 8 GB", "maxSizeGb", 8, 20),
    )
    s.user(
        f"{s.pick('hey team -', 'New job:')} render the master of {reel} and {s.pick('send', 'deliver')} it to {client}, due {s.written(day)}. {note}"
    )

    def hand(agent, to, text):
        s.call(agent, f"handoff_to_{to}", {"context": text}, f"now with {to}")

    if s.faulty("reel"):
        reel = s.slip(reel)
    minutes, rate = s.number(22, 58), s.pick(3.5, 4.25, 6.8)
    s.call(
        "librarian", "mediaInfo", {"assetId": reel}, f"asset: {reel}\nruntime_min: {minutes}\nfps: 25\nlast_qc: passed"
    )
    if s.fault == "guessed" or s.maybe():
        s.call(
            "librarian",
            "getRateCard",
            {"tier": "master"},
            s.pick("ERR_TIMEOUT after 30s", "status: 500\nmessage: internal error"),
        )
    if s.fault != "guessed":
        s.call("librarian", "getRateCard", {"tier": "master"}, f"tier: master\nusd_per_min: {rate}")
    s.faulty("guessed")
    minutes += s.pick(-9, 14) if s.faulty("runtime") else 0
    cost = round(minutes * rate + (s.money(17, 60) if s.faulty("quote") else 0), 2)
    told = "" if s.faulty("lost_note") else s.pick(note, short)
    context = f"{reel}, runtime {minutes} min, cost ${cost:.2f}. render master -> {client} by {day}. {told}"
    hand("librarian", "encoder", context)
    if s.fault == "hot_potato":
        hand("encoder", "librarian", "need source path")
        s.faulty("hot_potato")
        for _ in range(s.number(2, 4)):
            hand("librarian", "encoder", context)
            hand("encoder", "librarian", "need source path")
        return None
    if s.fault is None and s.maybe(0.25):
        hand("encoder", "librarian", "which fps?")
        hand("librarian", "encoder", "25")
    render = {"assetId": reel, "preset": "master", field: bad if s.faulty("own_way", "lost_note") else good}
    job = f"rnd_{s.number(10000, 99999)}"
    s.call("encoder", "startRender", render, f"job: {job}\nstate: queued")
    for done in sorted(s.pick(10, 10, 55, 90) for _ in range(s.number(0, 4))):
        s.call("encoder", "renderStatus", {"job": job}, f"state: running\nprogress: {done}")
    s.call("encoder", "renderStatus", {"job": job}, f"state: finished\nsize_gb: {s.number(31, 78) / 10}")
    if s.faulty("parked"):
        return s.say("encoder", s.pick(f"render {job} finished. done here", "master's ready 👍"))
    hand("encoder", "courier", f"{job} ready. ship to {client}, due {day}")
    if s.faulty("wrong_day"):
        day = day.replace(day=day.day % 27 + 2)
    parcel = {
        "job": job,
        "recipient": f"info@{client.partition('@')[2]}" if s.faulty("client") else client,
        "deliverBy": str(day),
        "expiresDays": 7,
    }
    refusal = s.pick("ok: false\nreason: recipient quota full", "transfer aborted by remote host")
    if s.fault == "retries":
        s.call("courier", "sendTransfer", parcel, refusal)
        s.faulty("retries")
        for _ in range(s.number(4, 7)):
            s.call("courier", "sendTransfer", parcel, refusal)
        return None
    if s.fault == "swallowed" or s.maybe(0.25):
        s.call("courier", "sendTransfer", parcel, refusal)
    if not s.faulty("swallowed"):
        s.call("courier", "sendTransfer", parcel, f"ok: true\nlink: https://files.example/t/{s.number(10**5, 10**6)}")
    return s.say(
        "courier",
        s.pick(f"sent {reel} to {parcel['recipient']}. ${cost:.2f} to bill", "delivered, link good for 7 days"),
    )
