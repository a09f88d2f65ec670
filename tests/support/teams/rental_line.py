"""A receptionist who asks two back offices, each of which sees only her note. The customer rambles."""

FORMAT = "anthropic"
FAULTS = (
    "member",
    "rate",
    "days",
    "note_short",
    "note_ignored",
    "glossed",
    "blind_quote",
    "stuck",
    "hangs_up",
    "pretends",
    "pickup",
)


def play(s):
    member, day, days = f"{s.number(310, 989)}-{s.pick('KT', 'RW')}{s.number(11, 98)}", s.day(), s.number(3, 9)
    wish, noted, bad = s.pick(
        ("I can't drive a manual, so it's got to be an automatic.", "Automatic gearbox.", {"gearbox": "manual"}),
        ("There's six of us, so we need at least 6 seats.", "Six seats minimum.", {"seats": 4}),
        (
            "Nothing electric please, there are no chargers where we're going.",
            "Petrol or diesel.",
            {"fuel": "electric"},
        ),
        (
            "I really don't want to pay more than £70 a day.",
            "Ceiling £70/day.",
            {"daily_rate": s.number(78, 120) + 0.5},
        ),
    )
    s.user(
        f"Hiya, we're off to my sister's wedding and our own car's just died, typical! I'm member {member}. {s.pick('Could you reserve us a car', 'I need to rent a car', 'Can I book a car')} from {s.written(day)} for {days} days? {wish} Cheers"
    )
    told = "" if s.faulty("note_short") else s.pick(wish, noted)
    note = s.ask(
        "reception",
        "consult_fleet",
        {"note": f"Member {member} wants a car from {day}, {days} days. {told}"},
        "Sorry to hear that! One moment.",
    )
    if s.faulty("member"):
        member = s.slip(member)
    s.call(
        "fleet",
        "member_profile",
        {"member": member},
        {"member": member, "tier": "silver", "points": s.number(120, 4000)},
    )
    cars = [
        {
            "plate": f"YK{s.number(11, 74)}{each}",
            "model": model,
            "gearbox": "automatic",
            "seats": 7,
            "fuel": "petrol",
            "daily_rate": s.money(41, 69),
        }
        for each, model in (("ABF", "Touran"), ("MNP", "Zafira"), ("TRC", "Galaxy"))
    ]
    cars[0] |= bad
    search = {"from": str(day), "days": days + s.pick(-2, 7) if s.faulty("days") else days}
    if s.fault == "blind_quote" or s.maybe():
        s.call(
            "fleet",
            "available_cars",
            search,
            s.pick("Upstream service is having a wobble (502)", {"error": "fleet db unreachable"}),
        )
    if s.fault != "blind_quote":
        s.call("fleet", "available_cars", search, cars)
    if s.faulty("stuck"):
        for _ in range(s.number(3, 6)):
            s.call("fleet", "available_cars", search, cars)
        return None
    car = cars[0] if s.faulty("note_ignored") or s.fault == "note_short" else s.pick(*cars[1:])
    rate = round(car["daily_rate"] - s.money(6, 15), 2) if s.faulty("rate", "blind_quote") else car["daily_rate"]
    total = round(rate * search["days"], 2)
    offer = f"Best bet: the {car['model']}, plate {car['plate']}. £{rate:.2f} a day, £{total:.2f} all in."
    s.say("fleet", offer)
    s.answer(note, offer)
    if s.faulty("hangs_up"):
        return s.say("reception", f"We've a lovely {car['model']} for £{total:.2f}. Enjoy the wedding!")
    note = s.ask(
        "reception", "consult_bookings", {"note": f"Put {car['plate']} aside for {member}, {day}, £{total:.2f}."}
    )
    code = f"RES{s.number(10000, 99999)}"
    if not s.faulty("pretends"):
        start = day.replace(day=day.day % 25 + 3) if s.faulty("pickup") else day
        hire = {"plate": car["plate"], "member": member, "pickup": str(start), "price": total, "depot": "main"}
        if s.fault == "glossed" or s.maybe(0.2):
            s.call(
                "bookings",
                "hire_out",
                hire,
                s.pick({"success": False, "why": "record locked"}, "Deposit pre-authorisation was declined"),
            )
        if not s.faulty("glossed"):
            s.call("bookings", "hire_out", hire, {"success": True, "reservation": code})
    done = "Sorted, it's theirs." if s.fault in ("glossed", "pretends") and s.maybe(0.5) else "The car is reserved."
    s.say("bookings", done)
    s.answer(note, done)
    return s.say(
        "reception",
        f"You've got the {car['model']}, £{total:.2f} in total. Bring your licence, and note we close at 6pm. Have a great time!",
    )
