"""A chain with no handoff calls: each agent reads the message of the one before. Results are Python's dicts."""

from datetime import timedelta

FORMAT = "langchain"
FAULTS = (
    "id",
    "total",
    "other_row",
    "drop",
    "disobey",
    "lookup_error",
    "error",
    "no_is_yes",
    "stop",
    "no_mail",
    "reference",
    "poll",
)


def play(s):
    number, vendor, due = s.number(1000, 9999), s.pick("Norvik AB", "Pell & Sons"), s.day()
    invoice, mail = f"INV-{number:06}", s.pick("ap@norvik.example", "j.pell@pell.example")
    rule, reworded, key, right, wrong = s.pick(
        (
            "Use the euro account, never the reserve account.",
            "Pay from the euro account.",
            "account",
            "euro",
            "reserve",
        ),
        ("Do not notify the vendor.", "Keep the vendor out of it.", "notify_vendor", False, True),
        ("Send it as a standard transfer.", "No rush: standard speed.", "speed", "standard", "express"),
    )
    spelled = s.pick(invoice, invoice.lower(), f"invoice {number}", f"INV {number:06}")
    s.user(f"Please pay {spelled} from {vendor}, then email a receipt to {mail}. {rule}")
    asked = s.slip(invoice) if s.faulty("id") else invoice
    if s.fault is None and s.maybe(0.2):
        s.call("reader", "fetch_invoice", {"invoice_id": s.slip(invoice)}, "Invoice not found")
    lines = [
        {"item": each, "qty": s.number(2, 9), "unit_price": s.money(8, 190)} for each in ("toner", "paper", "desks")
    ]
    vat = s.pick(19, 21, 25)
    s.call(
        "reader",
        "fetch_invoice",
        {"invoice_id": asked},
        {"id": asked, "lines": lines, "vat_percent": vat, "issued": str(due), "terms": "30 days"},
    )
    net = round(sum(each["qty"] * each["unit_price"] for each in lines), 2)
    total = round(net * (1 + vat / 100) + (s.money(20, 90) if s.faulty("total") else 0), 2)
    shown = s.pick(f"€{total:,.2f}", f"{total} EUR", f"{total:,.2f} EUR".translate(str.maketrans(",.", ".,")))
    told = "" if s.faulty("drop") else s.pick(rule, reworded)
    working = s.pick("", f"Net is {net:.2f} EUR. ")
    s.say(
        "reader",
        f"{working}Pay {asked} from {vendor}: the total is {shown}, due {s.written(due + timedelta(30))}. {told} Receipt to {mail}.",
    )
    payees = [
        {"name": each, "payee_id": f"P-{s.number(100, 999)}{at}", "limit": s.number(11, 90) * 1000 + at * 100}
        for at, each in enumerate((vendor, "Quill Ltd"))
    ]
    if s.fault == "lookup_error":
        s.call("checker", "list_payees", {"name": vendor}, "An error occurred while running the tool.")
        s.faulty("lookup_error")
        payees[0]["payee_id"] = "P-7001"
    else:
        s.call("checker", "list_payees", {"name": vendor}, payees)
        refused = s.fault == "no_is_yes" or (s.fault is None and s.maybe(0.12))
        s.call("checker", "get_approval", {"invoice_id": asked}, {"invoice_id": asked, "approved": not refused})
        if refused and not s.faulty("no_is_yes"):
            return s.say("checker", f"{asked} has not been approved, so I am holding the payment.")
    payee = payees[s.faulty("other_row")]["payee_id"]
    s.say(
        "checker",
        f"The invoice is approved. Pay {total} EUR to {vendor} (payee {payee}) for {asked}. {told} Receipt to {mail}.",
    )
    if s.faulty("stop"):
        return s.say(
            "payer",
            s.pick("Everything is in order. Nothing further is needed.", f"I have paid {total} EUR to {vendor}."),
        )
    payment = {"payee": payee, "amount": total, "memo": asked, key: wrong if s.faulty("disobey", "drop") else right}
    payment["idempotency_key"] = f"k-{s.number(10**5, 10**6)}"
    if s.fault == "error":
        s.call("payer", "submit_payment", payment, {"status": "rejected", "detail": "cut-off passed"})
        s.faulty("error")
        return s.say("payer", s.pick(f"{asked} has been paid in full.", f"Payment of {shown} sent. No issues."))
    job = f"TX{s.number(10**5, 10**6)}"
    s.call("payer", "submit_payment", payment, {"transfer": job, "state": "queued"})
    for turn in range(s.number(7, 9) if s.fault == "poll" else s.number(0, 5)):
        if turn == 1:
            s.faulty("poll")
        s.call("payer", "get_transfer", {"transfer": job}, {"state": "queued"})
    if s.fault == "poll":
        return None
    s.call("payer", "get_transfer", {"transfer": job}, {"state": "settled"})
    if not s.faulty("no_mail"):
        body = f"We paid {total:.2f} EUR for invoice {number} today. Allow 2-3 working days."
        s.call("payer", s.pick("send_email", "mail_receipt"), {"to": mail, "body": body}, "sent")
    return s.say(
        "payer",
        f"Paid {shown}. The transfer number is {f'TX{s.number(10**5, 10**6)}' if s.faulty('reference') else job}.",
    )
