"""Look something up, then act on it: a dozen jobs, each in four shapes of team, with one tool to read and one to act."""

from typing import NamedTuple

FORMAT = "openai"
FAULTS = ("id", "drop", "disobey", "figure", "figure_passed", "error", "lookup_error", "loop", "stop", "idle_claim")


class Job(NamedTuple):
    prefix: str
    task: str
    lookup: str
    field: str
    figures: tuple
    report: str
    order: str
    tool: str
    done: str
    error: str
    conditions: list
    """Each as the user says it, as a brief rewords it, then its argument with a right and a wrong value. None omits it."""


JOBS = [
    Job("PT-", "Patient {id} needs a refill of their usual prescription.", "patient_record", "dose_mg", (20, 25, 75, 150), "The current dose is {n} mg.", "Dispense {n} mg for {id}", "dispense", "The refill of {n} mg is ready for {id}.", "stock system offline",
        [("Tablets only, she cannot swallow capsules.", "in tablet form", "form", "tablet", "capsule"), ("It should go to the Northside branch.", "for pickup at Northside", "branch", "Northside", "Central"), ("No generic substitutes.", "brand only", "allow_generic", False, True)]),
    Job("E", "Onboard employee {id} and get them a laptop.", "hr_lookup", "allowance", (1250, 1480, 1900), "Their equipment allowance is ${n}.", "Order a laptop for {id} with a budget of ${n}", "provision_device", "A laptop has been ordered for {id}.", "quota exceeded for cost centre",
        [("They work remotely, so ship it to their home.", "delivered to their home address", "deliver_to", "home", "office"), ("It must run Linux.", "with Linux installed", "os", "linux", "windows"), ("Do not give them admin rights.", "as a standard user", "admin", False, True)]),
    Job("SHP-", "Arrange transport for consignment {id} to Rotterdam.", "get_consignment", "weight_kg", (412, 860, 1375.5), "It weighs {n} kg.", "Book {id}, {n} kg, to Rotterdam", "book_carrier", "{id} is booked and will leave tomorrow.", "no capacity on this lane",
        [("The goods have to stay refrigerated.", "in a refrigerated truck", "refrigerated", True, None), ("No air freight.", "by road", "mode", "road", "air"), ("The customer wants it insured.", "with insurance", "insured", True, False)]),
    Job("CLM", "Settle insurance claim {id}.", "claims_db", "assessed_loss", (2340.5, 918, 12750), "The assessor put the loss at {n} GBP.", "Pay out {n} GBP on {id}", "payout", "Claim {id} is settled: {n} GBP is on its way.", "beneficiary account frozen",
        [("The money goes to the repair shop rather than the policyholder.", "straight to the repair shop", "payee", "repair_shop", "policyholder"), ("She asked for a cheque.", "by cheque", "method", "cheque", "bank_transfer")]),
    Job("db-", "We need a bigger volume for database {id}; expand it to the recommended size.", "describe_instance", "recommended_gb", (250, 640, 1200), "The recommended size is {n} GB.", "Resize {id} to {n} GB", "resize_volume", "Resized {id} to {n} GB.", "VolumeInUse: modification in progress",
        [("Take a snapshot first.", "after a snapshot", "snapshot", True, False), ("This must happen in the maintenance window, not immediately.", "during the maintenance window", "apply", "maintenance_window", "immediately"), ("Keep it in eu-west-1.", "in eu-west-1", "region", "eu-west-1", "us-east-1")]),
    Job("S", "Could you enrol student {id} on the statistics course?", "fetch_student", "fee_due", (340, 475.25, 1120), "The fee for them comes to {n} EUR.", "Enrol {id} and bill {n} EUR", "registrar_enrol", "Done, {id} now has a place on the course.", "section is full",
        [("She can only attend in the evening.", "in an evening section", "section", "evening", "morning"), ("She is taking it pass/fail, not for a grade.", "as pass/fail", "grading", "pass_fail", "letter_grade"), ("Online, please.", "for the online class", "delivery", "online", "campus")]),
    Job("EV-", "Order the catering for event {id}.", "event_details", "headcount", (36, 85, 140), "There will be {n} attendees.", "Get lunch for {n} at {id}", "place_order", "Catering for {n} is confirmed.", "supplier not accepting orders",
        [("Everything must be vegetarian.", "meat-free", "menu", "vegetarian", "classic"), ("One guest has a severe nut allergy, so no nuts.", "nut-free", "exclude", ["nuts"], []), ("Spend no more than 900 EUR.", "capped at 900 EUR", "total_eur", 840, 1260)]),
    Job("CMP-", "Send the spring newsletter for campaign {id}.", "audience_size", "recipients", (4820, 15300, 730), "The audience has {n} contacts.", "Launch {id} to the {n} contacts", "launch_campaign", "The newsletter went out to {n} contacts.", "sender domain not verified",
        [("Only to subscribers who opted in.", "opted-in people only", "segment", "opted_in", "all"), ("Write it in German.", "in German", "language", "de", "en"), ("Tracking pixels are not allowed.", "with tracking off", "tracking", False, True)]),
    Job("WO-", "The boiler in work order {id} is leaking. Get a technician out.", "read_work_order", "estimate", (185, 260, 412.5), "The estimate is {n} EUR.", "Dispatch someone for {id}, approved up to {n} EUR", "dispatch_technician", "A technician is scheduled for {id}.", "calendar service returned 502",
        [("The tenant is away on Monday, so avoid that day.", "any day but Monday", "day", "Wednesday", "Monday"), ("Treat it as urgent.", "top priority", "priority", "urgent", "normal"), ("The visit has to be after 14:00.", "from 14:00 on", "slot", "15:30", "09:00")]),
    Job("AC", "Renew the subscription on account {id} at the quoted price.", "crm.get_quote", "price", (588, 1199.99, 96), "They were quoted ${n}.", "Renew {id} at ${n}", "billing.renew", "Renewal complete for {id}.", "card expired",
        [("They want annual billing.", "billed yearly", "interval", "annual", "monthly"), ("Make sure auto-renew stays off.", "without auto-renew", "auto_renew", False, True), ("Limit it to 12 seats.", "for 12 seats", "seats", 12, 25)]),
    Job("DS-", "Share dataset {id} with the auditors.", "catalog_entry", "rows", (18250, 940, 220400), "It holds {n} rows.", "Export all {n} rows of {id} for the auditors", "exportDataset", "The auditors now have {id}.", "bucket policy denies write",
        [("Personal data must be anonymised.", "anonymised", "anonymise", True, None), ("They need CSV.", "as a CSV file", "format", "csv", "parquet"), ("Give them read-only access.", "view access only", "access", "read_only", "read_write")]),
    Job("LN-", "Extend loan {id} for this member.", "loan_status", "days_allowed", (14, 21, 28), "It can run for another {n} days.", "Extend {id} by {n} days", "extend_loan", "I've extended {id} by {n} days.", "item is on hold for another member",
        [("Waive the late fee.", "with the fee waived", "waive_fee", True, False), ("Tell him by SMS, he has no email.", "and text him", "notify", "sms", "email")]),
]  # fmt: skip


def play(s):
    job, shape = s.pick(*JOBS), s.pick("handoff", "brief", "hub", "chat")
    key, figure = f"{job.prefix}{s.number(1023, 9876)}", s.pick(*job.figures)
    condition, reworded, option, right, wrong = s.pick(*job.conditions)
    s.user(f"{s.pick('', '', 'Hello. ', 'Quick one: ')}{job.task.format(id=key)} {condition}{s.pick('', ' Thanks!')}")

    def hand(agent, to, text):
        if shape == "hub":
            return s.ask(agent, to, {"input": text})
        if shape == "chat":
            return s.say(agent, f"{to.capitalize()}: {text}")
        arguments, speech = ({}, text) if shape == "handoff" else ({"instructions": text}, "")
        return s.call(agent, f"transfer_to_{to}", arguments, f"Transferred to {to}", speech)

    def report(agent, text, call):
        s.say(agent, text)
        if call:
            s.answer(call, text)

    def failure(why):
        return s.pick(
            f"Error: {why}",
            {"error": why},
            {"success": False, "message": why},
            f"ToolException: {why}",
            f"Request failed ({why})",
            {"status": "error", "reason": why},
        )

    call = hand(
        "lead",
        "finder",
        s.pick(f"Look up {key}.", f"What do we have on {key}?", f"Please pull the details for {key} and report back."),
    )
    if s.fault is None and s.maybe(0.15):
        s.call("finder", job.lookup, {"id": s.slip(key)}, failure("no such record"))
    if s.faulty("id"):
        key = s.slip(key)
    record = {"id": key, job.field: figure, "updated": str(s.day()), "revision": s.number(2, 9)}
    record = s.pick(record, record, ", ".join(f"{name}={value}" for name, value in record.items()))
    if s.fault == "lookup_error" or s.maybe(0.2):
        s.call("finder", job.lookup, {"id": key}, failure("upstream timeout"))
    if s.fault != "lookup_error":
        s.call("finder", job.lookup, {"id": key}, record)
    if s.fault is None and s.maybe(0.15):
        s.call("finder", job.lookup, {"id": key}, record, "Let me double-check that.")
    if s.faulty("loop"):
        for _ in range(s.number(2, 5)):
            s.call("finder", job.lookup, {"id": key}, record, s.pick("", "Checking again."))
        return s.pick(lambda *_: None, s.say)(
            "finder", s.pick("I ran out of turns.", "I could not reach a conclusion.", "Still looking into it.")
        )
    other = round(figure * s.pick(0.6, 0.85, 1.15, 1.4) + s.number(1, 4), 2 if figure % 1 else None)
    figure = other if s.faulty("figure", "lookup_error") else figure
    found = job.report.format(n=s.pick(figure, f"{figure:,}"))
    sender = "lead" if shape == "hub" or (shape == "chat" and s.maybe(0.5)) else "finder"
    if sender == "lead":
        report("finder", found, call)
    if s.faulty("stop"):
        return s.say(
            sender,
            f"{found} {s.pick('That covers it.', 'Let me know if you need anything else.', 'Task complete. TERMINATE', '')}",
        )
    told = "." if s.faulty("drop") else s.pick(f". {condition}", f", {reworded}.")
    call = hand(
        sender, "doer", f"{found + ' ' if sender == 'finder' else ''}{job.order.format(id=key, n=figure)}{told}"
    )
    if not s.faulty("idle_claim"):
        figure = other if s.faulty("figure_passed") else figure
        value = wrong if s.faulty("drop", "disobey") else right
        arguments = {"id": key, s.pick(job.field, "amount"): figure} | ({} if value is None else {option: value})
        refused = s.fault == "error" or (s.fault is None and s.maybe(0.1))
        if refused or s.maybe(0.2):
            s.call("doer", job.tool, arguments, failure(job.error if refused else "try again"))
        if not refused:
            s.call(
                "doer",
                job.tool,
                arguments,
                s.pick("OK", {"status": "ok", "ref": f"R{s.number(10000, 99999)}", **arguments}),
            )
        elif not s.faulty("error"):
            return report(
                "doer",
                s.pick(f"That was refused: {job.error}.", "It didn't work, so a person has to look at it."),
                None,
            )
    done = job.done.format(id=key, n=figure)
    report("doer", done, call)
    return s.say("lead", s.pick(done, f"All sorted. {done}")) if shape in ("hub", "chat") else None
