"""A hub that calls its specialists as tools, so that each sees only its brief."""

from datetime import timedelta

FORMAT = "openai"
FAULTS = (
    "date",
    "city",
    "guests",
    "drop_pick",
    "drop_option",
    "bad_pick",
    "price",
    "error",
    "hub_hides",
    "loop",
    "stop",
    "twice",
)


def play(s):
    city, day, nights, guests = s.pick("Lisbon", "Porto", "Ghent", "Kraków"), s.day(), s.number(2, 5), s.number(2, 4)
    cap, name = s.pick(150, 180, 220), s.pick("Ines Duarte", "Tom Okafor")
    rule, reworded, bad = s.pick(
        (
            f"Keep it under {cap} EUR a night.",
            f"The nightly rate may not exceed €{cap}.",
            {"rate": cap + s.number(9, 60)},
        ),
        ("It has to be refundable.", "Refundable rates only.", {"refundable": False}),
        ("I don't want a hostel.", "Hotels only, please.", {"kind": "hostel"}),
    )
    wish, other_words, option, default = s.pick(
        ("We must have twin beds.", "They need separate beds.", ("beds", "twin"), "double"),
        ("Pay by invoice, not by card.", "Have it invoiced.", ("payment", "invoice"), "card"),
        ("Make sure the room is a quiet one.", "Ask for a calm room.", ("room", "quiet"), "standard"),
    )
    party = s.pick(f"{guests} guests", f"{['two', 'three', 'four'][guests - 2]} guests", f"{guests} people")
    s.user(
        f"{s.pick('', 'Hi! ', 'It is for a conference. ')}Book a place in {city} for {name}, {party}, {nights} nights from {s.written(day)}. {rule} {wish}"
    )
    told = "" if s.faulty("drop_pick") else s.pick(rule, reworded)
    brief = s.ask(
        "planner",
        "ask_scout",
        {"request": f"Find a place in {city} from {s.written(day)}, {nights} nights, {party}. {told}"},
    )
    rows = [
        {
            "id": f"H{s.number(100, 999)}{at}",
            "name": each,
            "kind": "hotel",
            "rate": s.money(80, cap - 5),
            "refundable": True,
        }
        for at, each in enumerate(("Old Mill", "Harbour View", "The Linden"))
    ]
    rows[0] |= bad
    start = day + timedelta(s.pick(-9, 1, 10)) if s.faulty("date") else day
    query = {"city": "Vienna" if s.faulty("city") else s.pick(city, city.replace("ó", "o"))}
    query |= {"stay": {"check_in": str(start), "check_out": str(start + timedelta(nights))}, "limit": s.pick(3, 5, 10)}
    query["guests"] = guests + s.pick(-1, 3) if s.faulty("guests") else guests
    if s.maybe():
        for _ in range(s.number(1, 3)):
            s.call("scout", "search_stays", query, s.pick("503 Service Unavailable", "Error: rate limited"))
    s.call("scout", "search_stays", query, rows)
    if s.faulty("loop"):
        for _ in range(s.number(2, 5)):
            s.call("scout", "search_stays", query, rows)
        return s.say("scout", "I couldn't decide between these.")
    if s.maybe(0.2):
        s.call("scout", "get_reviews", {"id": rows[1]["id"]}, "Error: reviews are offline")
    row = rows[0] if s.faulty("bad_pick") or s.fault == "drop_pick" else s.pick(*rows[1:])
    rate = round(row["rate"] - s.money(11, 30), 2) if s.faulty("price") else row["rate"]
    total = round(rate * nights, 2)
    report = f"I recommend {row['name']} ({row['id']}) at a rate of {rate:.2f} EUR, so {total:,.2f} EUR in total."
    s.say("scout", report)
    s.answer(brief, report)
    if s.faulty("stop"):
        return s.say(
            "planner", s.pick(f"{row['name']} is a great fit. Enjoy your trip!", f"You're booked at {row['name']}.")
        )
    told = "" if s.faulty("drop_option") else s.pick(wish, other_words)
    brief = s.ask(
        "planner", "ask_booker", {"request": f"Reserve {row['id']} for {name} from {start}, {total} EUR. {told}"}
    )
    order = {"id": row["id"], "guest": name, "check_in": str(start), "total_cents": round(total * 100)}
    order[option[0]] = default if s.fault == "drop_option" else option[1]
    if s.fault in ("error", "hub_hides") or (s.fault is None and s.maybe(0.15)):
        s.call(
            "booker",
            "create_reservation",
            order,
            s.pick({"ok": False, "why": "supplier closed"}, "Payment declined by issuer"),
        )
        report = (
            s.pick("The reservation is confirmed.", "Done.")
            if s.faulty("error")
            else "The reservation did not go through."
        )
        s.say("booker", report)
        s.answer(brief, report)
        hides = s.faulty("hub_hides", "error")
        return s.say(
            "planner", f"All set! Your stay at {row['name']} is booked." if hides else "Sorry, the booking failed."
        )
    reference = f"BK{s.number(10000, 99999)}"
    s.call("booker", "create_reservation", order, {"status": "confirmed", "reference": reference})
    if s.faulty("twice"):
        s.call("booker", "create_reservation", order, {"status": "confirmed", "reference": s.slip(reference)})
    if s.maybe(0.2):
        s.call("booker", "log_metrics", {"event": "done"}, "Error: collector timed out")
    s.say("booker", f"Reserved, reference {reference}.")
    s.answer(brief, f"Reserved, reference {reference}.")
    end = s.written(start + timedelta(nights))
    return s.say(
        "planner",
        f"I booked {row['name']} until {end} for about {round(total, -1):.0f} EUR. Your reference is {reference}.",
    )
