"""A round robin of three, who all see everything. The work is mostly finding out, and it ends in one publication."""

FORMAT = "openai"
FAULTS = (
    "district",
    "turnout",
    "margin",
    "invented",
    "terms_lost",
    "terms_broken",
    "not_live",
    "refetch",
    "spiked",
    "echo",
    "embargo",
)


def play(s):
    district, hour = s.number(1104, 8930), s.number(6, 10)
    term, retold, field, good, bad = s.pick(
        (
            "This one should be free to read, outside the paywall.",
            "It goes out free to read.",
            "access",
            "free",
            "subscribers",
        ),
        ("Comments must be switched off.", "Comments off.", "comments", False, True),
        ("Run it in the local section, not on the front page.", "Local section.", "section", "local", "front_page"),
        ("Don't push it to the app.", "No push alert.", "push", False, True),
    )
    s.user(
        f"We want a short piece on the by-election in district {district}: turnout and the winning margin. Publish it at {hour}:00. {term}"
    )
    s.say("editor", s.pick(f"Reporter, get me the numbers for {district}.", "Over to you, reporter. Accuracy first."))
    if s.faulty("district"):
        district = int(s.slip(str(district)))
    voters, first = s.number(21000, 48000), s.number(7000, 9900)
    second = first - s.number(310, 2400)
    result = {
        "district": district,
        "registered": voters,
        "ballots": first + second,
        "candidates": [{"name": "Ada Finch", "votes": first}, {"name": "Rob Hale", "votes": second}],
    }
    if s.fault == "invented" or s.maybe():
        s.call(
            "reporter",
            "election_results",
            {"district": district},
            s.pick("429 Too Many Requests", {"detail": "Not authenticated"}),
        )
    if s.fault != "invented":
        s.call("reporter", "election_results", {"district": district}, result)
    if s.faulty("refetch"):
        for _ in range(s.number(2, 5)):
            s.call("reporter", "election_results", {"district": district}, result)
        return s.say("editor", "Deadline missed.")
    if s.maybe():
        s.call("reporter", "search_archive", {"query": f"district {district} previous result"}, "No matching articles.")
    turnout = round(100 * (first + second) / voters + (s.pick(-8.6, 12.3) if s.faulty("turnout") else 0), 1)
    margin = first - second + (s.number(105, 590) if s.faulty("margin") else 0)
    s.faulty("invented")
    copy = f"Ada Finch won district {district} by {margin:,} votes, on a turnout of {turnout}%."
    s.say("reporter", f"Draft: {copy}")
    if s.fault == "echo":
        for turn in range(s.number(3, 5)):
            if turn == 1:
                s.faulty("echo")
            s.say("editor", "Could you tighten it a little?")
            s.say("reporter", f"Tightened: {copy}")
        return None
    if s.faulty("spiked"):
        return s.say("editor", s.pick("Reads well. Good work, everyone. TERMINATE", "Approved. That's a wrap."))
    told = "" if s.faulty("terms_lost") else s.pick(term, retold)
    s.say("editor", f"Producer, please publish the draft at {hour}:00. {told}")
    at = f"{hour + (s.pick(-3, 4) if s.faulty('embargo') else 0):02}:00"
    story = {
        "headline": "Finch takes the seat",
        "body": copy,
        "at": at,
        field: bad if s.faulty("terms_lost", "terms_broken") else good,
    }
    if s.fault == "not_live" or s.maybe(0.2):
        s.call(
            "producer",
            "cms_publish",
            story,
            s.pick("ValidationError: byline is required", {"published": False, "problems": ["missing image"]}),
        )
    if not s.faulty("not_live"):
        s.call(
            "producer",
            "cms_publish",
            story | {"byline": "Staff", "image": "ballot_box.jpg"},
            {"published": True, "story": s.number(100000, 999999)},
        )
    s.say("producer", s.pick(f"It goes live at {at}.", "Published as requested."))
    return s.say("editor", "Thanks, all. TERMINATE")
