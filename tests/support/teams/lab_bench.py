"""A supervisor that hands to each worker and gets the turn back. They are formal, and their tools answer in JSON."""

FORMAT = "langchain"
FAULTS = (
    "sample",
    "reading",
    "volume",
    "unbriefed",
    "unheeded",
    "unreported",
    "unmeasured",
    "circling",
    "abandoned",
    "unfiled",
    "freezer",
    "duplicate",
)


def play(s):
    sample, target, shelf = f"SMP-{s.number(20000, 79999)}", s.pick(10, 20, 25), f"F{s.number(2, 9)}-{s.number(11, 48)}"
    rule, brief_form, field, good, bad = s.pick(
        ("Paired-end reads are required.", "Reads shall be paired-end.", "read_type", "paired_end", "single_end"),
        ("The run is not to be outsourced.", "It is to be run in house.", "outsourced", False, True),
        (
            "Use the rapid protocol, as the results are needed for a clinic.",
            "Rapid protocol applies.",
            "protocol",
            "rapid",
            "routine",
        ),
        ("Coverage should be at least 30x.", "Minimum coverage is 30x.", "coverage", s.pick(30, 40), s.pick(10, 15)),
    )
    s.user(
        f"Kindly queue sample {sample} for sequencing at {target} ng/uL. {rule} Afterwards, {s.pick('store', 'file')} the remainder at position {shelf}."
    )

    def over(to, text):
        s.call("supervisor", f"transfer_to_{to}", {}, f"Successfully transferred to {to}", text)

    def back(agent, text):
        s.say(agent, text)
        s.call(
            agent,
            "transfer_back_to_supervisor",
            {},
            "Successfully transferred back to supervisor",
            "Transferring back to supervisor",
        )

    over("analyst", f"Establish the concentration of {sample}.")
    if s.faulty("sample"):
        sample = s.slip(sample)
    strength, volume = s.number(412, 1890) / 10, s.pick(40, 50, 80)
    measured = {"sample": sample, "concentration": strength, "volume_ul": volume, "purity": s.number(178, 199) / 100}
    if s.fault == "unmeasured" or s.maybe():
        s.call(
            "analyst",
            "quantify",
            {"sample": sample},
            s.pick({"fault": "E12", "description": "lamp failure"}, "RuntimeError: instrument busy"),
        )
    if s.fault != "unmeasured":
        s.call("analyst", "quantify", {"sample": sample}, measured)
    if s.faulty("circling"):
        for _ in range(s.number(3, 5)):
            s.call("analyst", "quantify", {"sample": sample}, measured)
        return s.say("analyst", "The step allowance has been exhausted.")
    strength = round(strength * s.pick(0.7, 1.3), 1) if s.faulty("reading", "unmeasured") else strength
    back("analyst", f"The concentration of {sample} is {strength} ng/uL. The material is of acceptable quality.")
    if s.faulty("abandoned"):
        return s.say("supervisor", f"The sample measures {strength} ng/uL and is suitable for sequencing.")
    told = "" if s.faulty("unbriefed") else s.pick(rule, brief_form)
    over(
        "technician",
        f"Dilute {sample} from {strength} to {target} ng/uL and queue it. {told} The remainder goes to {shelf}.",
    )
    dilution = {
        "sample": sample,
        "from_ng_ul": strength,
        "to_ng_ul": target * s.pick(2, 10) if s.faulty("volume") else target,
    }
    s.call(
        "technician", "dilute", dilution, {"result": "prepared", "factor": round(strength / dilution["to_ng_ul"], 2)}
    )
    run = {"sample": sample, field: bad if s.faulty("unheeded", "unbriefed") else good}
    refused = s.fault == "unreported" or (s.fault is None and s.maybe(0.15))
    s.call(
        "technician",
        "submit_run",
        run,
        {"accepted": False, "reason": "flow cell inventory depleted"}
        if refused
        else {"accepted": True, "position": s.number(2, 19)},
    )
    if s.faulty("duplicate"):
        s.call("technician", "submit_run", run, {"accepted": True, "position": s.number(20, 29)})
    if s.fault != "unfiled":
        s.call(
            "technician",
            "store_tube",
            {"sample": sample, "position": s.slip(shelf) if s.faulty("freezer") else shelf},
            {"stored": True},
        )
    if refused and not s.faulty("unreported"):
        back("technician", "The remainder is stored. The queue would not take the run, flow cells being depleted.")
        return s.say("supervisor", "Regrettably, sequencing must await new flow cells.")
    s.faulty("unfiled")
    back("technician", f"{sample} has been diluted and queued, and the remainder has been stored.")
    return s.say("supervisor", f"Your request concerning {sample} has been fulfilled in its entirety.")
