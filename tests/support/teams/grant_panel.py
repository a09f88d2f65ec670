"""A graph with a router and parallel reviewers. Its agents write Markdown, and its tools wrap what they return."""

FORMAT = "langchain"
FAULTS = ("applicant", "sum", "score", "omitted", "overruled", "unsent", "blind", "spin", "bounce", "quit", "deadline")


def play(s):
    who, project = (
        s.pick("Dr. Amara Singh", "Prof. Leon Weiss", "Dr. Mei Tanaka"),
        s.pick("wetland birds", "soil carbon"),
    )
    ref, due = f"GR/{s.number(24, 27)}/{s.number(1100, 9800)}", s.day()
    term, retold, field, good, bad = s.pick(
        (
            "Funds are to be released in instalments rather than as a lump sum.",
            "- Release: staged instalments",
            "release",
            "instalments",
            "lump_sum",
        ),
        (
            "The award can't come out of the emergency fund.",
            "- Source: anything except the emergency fund",
            "fund",
            "general",
            "emergency",
        ),
        (
            "NB: the decision stays confidential for now.",
            "- Keep this confidential",
            "visibility",
            "confidential",
            "public",
        ),
        ("Overheads are excluded from the award.", "- Direct costs only", "include_overheads", False, True),
    )
    s.user(
        f"Application {ref} ({who}, {project}) is up for decision.\n\nGet it scored, then {s.pick('record', 'enter', 'log')} the award "
        f"and let the applicant know. The offer lapses on {s.written(due)}.\n{term}"
    )

    def wrapped(data):
        return {"data": data, "meta": {"took_ms": s.number(12, 900), "request_id": f"rq_{s.number(10**5, 10**6)}"}}

    s.say(
        "router",
        s.pick("next: assessor", f"**Plan**\n1. Assess {ref}\n2. Award\n3. Write to the applicant\n\nnext: assessor"),
    )
    if s.faulty("applicant"):
        ref = s.slip(ref)
    staff, kit = s.number(180, 420) * 100, s.number(21, 95) * 100 + 50
    scores = [s.number(61, 94) for _ in range(3)]
    s.call(
        "assessor",
        "application_get",
        {"reference": ref},
        wrapped(
            {
                "reference": ref,
                "staff_costs": staff,
                "equipment": kit,
                "history": [{"year": 2024, "outcome": "rejected"}],
            }
        ),
    )
    if s.fault == "blind" or s.maybe(0.25):
        s.call(
            "assessor",
            "reviews_list",
            {"reference": ref},
            s.pick("HTTPError: 504 Gateway Timeout", {"errors": [{"message": "reviews backend unreachable"}]}),
        )
    if s.fault != "blind":
        s.call(
            "assessor",
            "reviews_list",
            {"reference": ref},
            wrapped([{"reviewer": f"R{at + 1}", "score": each} for at, each in enumerate(scores)]),
        )
    if s.faulty("spin"):
        for _ in range(s.number(3, 6)):
            s.call(
                "assessor",
                "reviews_list",
                {"reference": ref},
                wrapped([{"reviewer": f"R{at + 1}", "score": each} for at, each in enumerate(scores)]),
            )
        return s.say("router", "Recursion limit reached. FINISH")
    mean = round(sum(scores) / 3 + (s.pick(-11.3, 7.4) if s.faulty("score", "blind") else 0), 1)
    total = staff + kit + (s.number(11, 60) * 70 if s.faulty("sum") else 0)
    s.say(
        "assessor",
        f"### Assessment of {ref}\n| Mean score | {mean} |\n| Total requested | £{total:,} |\n\nFundable. No concerns about eligibility.",
    )
    if s.fault == "bounce":
        for turn in range(s.number(3, 5)):
            if turn == 1:
                s.faulty("bounce")
            s.say("router", "Treasurer, kindly proceed with the award.")
            s.say("treasurer", "That is the assessor's call. Passing it back.")
        return None
    if s.faulty("quit"):
        return s.say(
            "router",
            s.pick("The assessment is in and it looks good. FINISH", f"{ref} scored {mean}. Wrapping up here."),
        )
    told = "" if s.faulty("omitted") else s.pick(retold, f"- {term}")
    s.say(
        "router",
        f"**For the treasurer**\n- Award {s.pick(f'£{total:,}', f'GBP {total}')} to {ref}\n- Offer lapses {due:%d/%m/%Y}\n{told}",
    )
    if s.maybe():
        s.call("treasurer", "budget_remaining", {}, wrapped({"remaining": s.number(200, 900) * 1000}))
    lapses = due.replace(month=due.month % 12 + 1, day=min(due.day, 28)) if s.faulty("deadline") else due
    award = {
        "reference": ref,
        "value_gbp": total,
        "lapses": str(lapses),
        field: bad if s.faulty("overruled", "omitted") else good,
        "channel": "portal",
    }
    s.call("treasurer", "awards_create", award, wrapped({"award": f"AW-{s.number(100, 999)}"}))
    s.say("treasurer", s.pick("Award entered ✅", f"Booked £{total / 1000:.1f}k against {ref}."))
    s.say("router", "next: secretary")
    letter = {
        "reference": ref,
        "template": "offer_v2",
        "text": f"Dear {who}, we are pleased to offer £{total:,}. Please reply within 14 days.",
    }
    bounced = s.fault == "unsent" or (s.fault is None and s.maybe(0.2))
    s.call(
        "secretary",
        "letters_dispatch",
        letter,
        {"delivered": False, "error": "mailbox full"} if bounced else wrapped({"delivered": True}),
    )
    if bounced and not s.faulty("unsent"):
        s.call("secretary", "post_paper_letter", {"reference": ref}, wrapped({"queued": True}))
    s.say("secretary", s.pick(f"{who} has the good news.", "Applicant informed.", "The offer letter is out."))
    return s.say("router", f"**Outcome:** {ref} funded at £{total:,}. FINISH")
