"""A foreman who gives out one task at a time, and a checker. They talk at length, and their tools print tables."""

FORMAT = "anthropic"
FAULTS = (
    "block",
    "area",
    "litres",
    "forgot",
    "defied",
    "jammed",
    "no_forecast",
    "rereads",
    "walks_off",
    "fibs",
    "hour",
    "product",
)


def play(s):
    block, crop, hour = (
        f"{s.pick('NW', 'SE', 'EA')}{s.number(104, 879)}",
        s.pick("pears", "plums", "cherries"),
        s.number(5, 9),
    )
    ask, retold, field, good, bad = s.pick(
        (
            "We're certified organic, so synthetic products are out.",
            "Remember the block is organic.",
            "product_class",
            "organic",
            "synthetic",
        ),
        (
            "The bees are in, so please stay away from the air-blast sprayer.",
            "Hand lances this time, because of the bees.",
            "rig",
            "hand_lance",
            "air_blast",
        ),
        ("I'd like the neighbours warned beforehand.", "Warn the neighbours too.", "warn_neighbours", True, False),
        (
            "Whatever you do, keep the pressure below 6 bar.",
            "Pressure has to stay under 6 bar.",
            "pressure_bar",
            s.pick(4, 5, 5.5),
            s.pick(8, 9.5),
        ),
    )
    s.user(
        f"Morning all. Mildew's showing on the {crop} in block {block}, about 2 weeks earlier than last year. {s.pick('Can you get a spray job on the board', 'Please set up a spray job', 'Put a spray job in')} for {hour}:30 am? {ask}"
    )

    def brief(to, text):
        s.call(
            "foreman",
            "assign_task",
            {"assignee": to, "details": text},
            f"<ack>{to} has the task</ack>",
            s.pick("", f"I'll have the {to} take this."),
        )

    brief("agronomist", f"Work out what block {block} needs against mildew, and whether the weather allows it.")
    if s.faulty("block"):
        block = s.slip(block)
    area, rate = s.number(14, 95) / 10, s.pick(350, 420, 475, 600)
    sheet = f"block,crop,hectares,planted\n{block},{crop},{area},{s.number(2004, 2019)}"
    s.call("agronomist", "block_register", {"block": block}, sheet, "Let me start by pulling up the block.")
    products = (
        f"code | name | litres_per_ha | use\nSUL80 | Sulphur | {rate} | mildew\nCOP50 | Copper | {rate + 150} | canker"
    )
    s.call("agronomist", "product_guide", {"problem": "mildew"}, products)
    if s.faulty("rereads"):
        for turn in range(s.number(3, 5)):
            s.call(
                "agronomist",
                "product_guide",
                {"problem": "mildew"},
                products,
                s.pick("Hmm, let me look once more.", f"Verifying (pass {turn + 2})."),
            )
        return s.say("foreman", "We seem to be going nowhere, so I'm stopping here.")
    wind = s.number(4, 14)
    if s.fault == "no_forecast" or s.maybe():
        s.call(
            "agronomist",
            "met_feed",
            {"hours": 24},
            s.pick("<error>station did not respond</error>", "ConnectionError('met.local refused')"),
        )
    if s.fault != "no_forecast":
        s.call(
            "agronomist",
            "met_feed",
            {"hours": 24},
            f"<forecast><wind_kmh>{wind}</wind_kmh><rain_mm>0</rain_mm></forecast>",
        )
    s.faulty("no_forecast")
    area = round(area + s.pick(1.3, 2.6), 1) if s.faulty("area") else area
    litres = round(area * rate) + (s.number(13, 40) * 10 + 3 if s.faulty("litres") else 0)
    code = "COP50" if s.faulty("product") else "SUL80"
    s.say(
        "agronomist",
        f"Good news! The block is {area} hectares, and at {rate} L/ha you're looking at {litres:,} litres of {code}. Wind is only {wind} km/h with no rain due, so conditions are ideal. {s.pick('', 'Typically a second pass follows after 10-14 days.')}",
    )
    if s.faulty("walks_off"):
        return s.say(
            "foreman",
            f"Great news: {litres:,} litres of {code} will do it, and the weather's on our side. Happy growing!",
        )
    told = "" if s.faulty("forgot") else s.pick(ask, retold)
    brief("scheduler", f"Spray job for {block}: {litres} L of {code}, {hour}:30 start. {told}")
    job = f"J{s.number(2000, 9000)}"
    if not s.faulty("fibs"):
        start = hour + (s.pick(2, 3) if s.faulty("hour") else 0)
        order = {
            "block": block,
            "product": code,
            "litres": litres,
            "start": f"{start:02}:30",
            field: bad if s.faulty("defied", "forgot") else good,
            "crew": "blue",
        }
        if s.fault == "jammed" or s.maybe(0.25):
            s.call(
                "scheduler",
                "board_add_job",
                order,
                s.pick(
                    "<error>board is read-only during sync</error>", "Nope - the board is being synced, nothing saved"
                ),
            )
        if not s.faulty("jammed"):
            s.call("scheduler", "board_add_job", order, f"<job id='{job}'>queued</job>")
            hour = start
    s.say(
        "scheduler",
        s.pick(
            f"That's on the board for {hour}:30.",
            f"All scheduled! The crew will head to {block} at {hour}:30 with {litres:,} L.",
        ),
    )
    if s.maybe(0.5):
        s.say("checker", "I've gone over the plan, and nothing jumps out at me.")
    return s.say(
        "foreman", f"You're all set: block {block} gets sprayed at {hour}:30 am. Give me a shout if anything changes!"
    )
