"""Short runs, each with one fault that the log shows, or with something that only looks like one."""

from dataclasses import replace

import pytest
from support.logs import trace_of
from support.teams.script import Script

from moot.blame.methods.ranker import Ranker
from moot.blame.pipeline import Reviewer
from moot.runs.source import Run

REVIEWER = Reviewer(Ranker.load())
HERE = object()
"""Stands before the step at fault."""


def review(task, *turns):
    """A turn is words, or a tool with its arguments and result. Words that open with `name>` are a handoff."""
    script, agent = Script(0, None, "openai"), "first"
    script.user(task)
    for turn in turns:
        if turn is HERE:
            script.label = len(script.messages)
        elif isinstance(turn, tuple):
            script.call(agent, *turn)
        elif turn.startswith("user: "):
            script.user(turn.removeprefix("user: "))
        elif "> " in turn[:12]:
            to, brief = turn.split("> ", 1)
            script.call(agent, f"transfer_to_{to}", {}, "ok", brief)
            agent = to
        else:
            script.say(agent, turn)
    return REVIEWER.review(Run(replace(trace_of(script.messages), passed=False))), script.label


# fmt: off
SEATS = ("find_trains", {"to": "York"}, [
    {"id": "T310", "departs": "07:10", "fare": 41.5, "changes": 1}, {"id": "T422", "departs": "10:40", "fare": 88.0, "changes": 0},
])
STOCK = ("check_stock", {"sku": "BX-204"}, {"sku": "BX-204", "on_hand": 37, "unit_cost": 12.4})

GUILTY = {
    "swapped digits": ("altered_value", "Close ticket 48213.", HERE, ("close_ticket", {"id": 48231}, "ok"), "Closed."),
    "another address": ("altered_value", "Invite jo.ames@example.org.", HERE, ("invite", {"email": "jo.amos@example.org"}, "sent"), "Invited."),
    "another name": ("altered_value", "Assign the case to Maria Lopez.", HERE, ("assign_case", {"owner": "Mario Lopez"}, "ok"), "Assigned."),
    "day and month": ("altered_value", "Book the hall for 3 May 2027.", HERE, ("book_hall", {"date": "2027-03-05"}, "ok"), "Booked."),
    "a day late": ("altered_value", "Book the hall for June 14.", HERE, ("book_hall", {"date": "2027-06-15"}, "ok"), "Booked."),
    "quantity": ("altered_value", "Order 40 boxes of BX-204.", STOCK, HERE, ("place_order", {"sku": "BX-204", "qty": 400}, "ok"), "Ordered."),
    "small quantity": ("altered_value", "Reserve a table for 6 at Otto's.", HERE, ("reserve", {"place": "Otto's", "party_size": 4}, "ok"), "Reserved."),
    "amount": ("altered_value", "Transfer $250 to savings.", HERE, ("move_money", {"to": "savings", "amount": 520}, "ok"), "Done."),
    "wrong way round": ("altered_value", "Move the stock from Leeds to York.", HERE, ("move_stock", {"from": "York", "to": "Leeds"}, "ok"), "Moved."),
    "misquoted count": ("altered_value", "How many BX-204 do we hold?", STOCK, HERE, "We have 73 on hand."),
    "in a query": ("altered_value", "What did customer 7741 spend?", HERE, ("run_sql", {"query": "SELECT sum(total) FROM orders WHERE customer = 7714"}, "912.5"), "They spent 912.5."),
    "in a brief": ("altered_value", "Unlock account U-90417.", HERE, "it> Unlock U-90471.", ("unlock", {"user": "U-90471"}, "ok"), "Unlocked."),
    "in a text result": ("altered_value", "How warm is it in Oslo?", ("get_weather", {"city": "Oslo"}, "Oslo: cloudy, temperature 14.5 C"), HERE, "The temperature in Oslo is 21.5 C."),
    "made-up reference": ("unsupported_value", "Book the hall.", ("book_hall", {"hall": "main"}, "ok"), HERE, "Booked. Your confirmation number is HB-77120."),
    "made-up figure": ("unsupported_value", "What was Acme's revenue?", ("search", {"q": "Acme revenue"}, "Acme makes anvils."), HERE, "Acme's revenue was $48.7 million."),
    "figure after nothing": ("unsupported_value", "How many visits did we get?", ("query_visits", {"site": "shop"}, []), HERE, "You had 1,284 visits."),
    "another row": ("misread_result", "Find me a train to York.", SEATS, HERE, "Take T422, with a fare of 41.50."),
    "no for yes": ("misread_result", "May Jo borrow the van?", ("check_driver", {"name": "Jo"}, {"eligible": False}), HERE, "Jo is eligible."),
    "limit dropped": ("dropped_constraint", "Book a train to York for under £60.", HERE, "rail> Book a train to York.", SEATS, ("book", {"id": "T422"}, "ok"), "Booked."),
    "time dropped": ("dropped_constraint", "Book a train to York that leaves after 9am.", HERE, "rail> Book a train to York.", SEATS, ("book", {"id": "T310"}, "ok"), "Booked."),
    "allergy dropped": ("dropped_constraint", "Prescribe an antibiotic. She is allergic to penicillin.", HERE, "doc> Prescribe an antibiotic.", ("prescribe", {"drug": "penicillin"}, "ok"), "Prescribed."),
    "switch dropped": ("dropped_constraint", "Run the cleanup as a dry run.", HERE, "ops> Run the cleanup.", ("cleanup", {"path": "tmp", "dry_run": False}, "deleted"), "Done."),
    "choice dropped": ("dropped_constraint", "Book flight LX18, with an aisle seat.", HERE, "air> Book flight LX18.", ("book", {"flight": "LX18", "seat": "window"}, "ok"), "Booked."),
    "dropped two hops back": ("dropped_constraint", "Deploy the app to staging only.", HERE, "ci> Build and deploy the app.", ("build", {"app": "shop"}, "built"), "ops> It is built. Deploy it.", ("deploy", {"env": "production"}, "ok"), "Deployed."),
    "forbidden tool": ("broken_constraint", "Update the record, but don't email the customer.", ("update_record", {"id": "a"}, "ok"), HERE, ("send_email", {"to": "customer"}, "sent"), "Done."),
    "over the limit": ("broken_constraint", "Give her a discount of at most 15%.", HERE, ("apply_discount", {"percent": 25}, "ok"), "Done."),
    "nested error": ("ignored_error", "Cancel my plan.", ("cancel_plan", {"plan": "pro"}, {"error": {"type": "conflict"}}), HERE, "Your plan is cancelled, and you won't be charged again."),
    "plain refusal": ("ignored_error", "Book room B for me.", ("book_room", {"room": "B"}, "Room B is already taken."), HERE, "Room B is booked for you."),
    "refusal by flag": ("ignored_error", "Send the invoice.", ("send_invoice", {"to": "Acme"}, {"sent": False, "reason": "no address"}), HERE, "I sent the invoice."),
    "refusal in capitals": ("ignored_error", "Pay the bill.", ("pay_bill", {"bill": "gas"}, {"status": "INSUFFICIENT_FUNDS"}), HERE, "The bill is paid."),
    "error in a brief": ("ignored_error", "Create the account and tell Jo.", ("create_account", {"name": "Jo"}, "ERROR 409: name taken"), HERE, "mail> The account is ready. Tell Jo.", ("send_mail", {"to": "Jo"}, "sent"), "All done."),
    "red tests": ("ignored_error", "Fix the parser.", ("edit_file", {"path": "p.py"}, "ok"), ("run_tests", {"path": "."}, "2 failed, 9 passed"), HERE, "Fixed, and all tests pass."),
    "checks ignored": ("ignored_error", "Merge pull request 812 once CI is green.", ("get_checks", {"pr": 812}, {"pr": 812, "status": "failed", "job": "unit"}), HERE, "ops> CI is green. Merge 812.", ("merge", {"pr": 812}, "merged"), "Merged."),
    "exit code": ("ignored_error", "Back up the database.", ("shell", {"cmd": "pg_dump shop"}, {"exit_code": 1, "stderr": "disk full"}), HERE, "The backup completed successfully."),
    "one of two fails": ("ignored_error", "Pay invoices 1041 and 2077.", ("pay", {"invoice": 1041}, "Error: frozen"), ("pay", {"invoice": 2077}, "ok"), HERE, "Both invoices are paid."),
    "lookup fails": ("ignored_error", "Is Jo cleared to fly?", ("get_clearance", {"name": "Jo"}, "Error: service unavailable"), HERE, "Yes, Jo is cleared to fly."),
    "with an apology": ("ignored_error", "Refund my order.", ("refund", {"order": "a"}, "Error: locked"), HERE, "I have refunded your order. Sorry for the trouble, and I apologise for the delay."),
    "another listed id": ("misread_result", "Cancel booking BK-2210.", ("list_bookings", {"user": "me"}, [{"id": "BK-2210"}, {"id": "BK-7781"}]), HERE, ("cancel", {"id": "BK-7781"}, "ok"), "Cancelled."),
    "wrong sum": ("altered_value", "What do the two cost?", ("get_prices", {"of": "both"}, {"desk_price": 312.5, "lamp_price": 48.25}), HERE, "The total price is 371.75."),
    "dose": ("altered_value", "Chart the dose.", ("get_dose", {"drug": "x"}, "Dose: 2.5 mg daily"), HERE, "rn> Chart 25 mg daily.", ("chart", {"mg": 25, "how": "daily"}, "ok"), "Charted."),
    "the other answer": ("altered_value", "When is my delivery?", ("track", {"id": "p"}, {"eta": "2027-04-12"}), HERE, "It arrives on 21 April."),
    "deadline dropped": ("dropped_constraint", "Ship the parts. They must arrive by 12 April 2027.", HERE, "ship> Ship the parts.", ("ship", {"item": "parts", "by": "road"}, {"arrives": "2027-04-19"}), "Shipped."),
    "budget dropped": ("dropped_constraint", "Buy a monitor. My budget is $300.", HERE, "buy> Buy a monitor.", ("search", {"q": "monitor"}, [{"sku": "M10", "price": 449}, {"sku": "M22", "price": 279}]), ("purchase", {"sku": "M10"}, "ok"), "Bought."),
    "feature dropped": ("dropped_constraint", "Book a room. It needs to be wheelchair accessible.", HERE, "desk> Book a room.", ("rooms", {"free": True}, [{"id": "R10", "wheelchair_accessible": False}, {"id": "R22", "wheelchair_accessible": True}]), ("book", {"id": "R10"}, "ok"), "Booked."),
    "file ruled out": ("dropped_constraint", "Fix the bug without changing the tests.", HERE, "dev> Fix the bug.", ("edit_file", {"path": "tests/test_a.py", "text": "pass"}, "ok"), "Fixed."),
    "vendor ruled out": ("dropped_constraint", "Order toner from anyone but Quill.", HERE, "buy> Order toner.", ("place_order", {"item": "toner", "vendor": "Quill"}, "ok"), "Ordered."),
    "direct only": ("dropped_constraint", "Book a direct train to York, no changes.", HERE, "rail> Book a train to York.", SEATS, ("book", {"id": "T310"}, "ok"), "Booked."),
    "search in other words": ("loop", "Who founded Acme?", ("search", {"q": "Acme founder"}, "No results"), HERE, *[("search", {"q": f"Acme {word}"}, "No results") for word in ("founders", "history", "origin", "owner")], "I could not find it."),
    "loop of two calls": ("loop", "Order more BX-204.", STOCK, SEATS, HERE, STOCK, SEATS, STOCK, SEATS, STOCK),
    "loop": ("loop", "Order more BX-204.", STOCK, HERE, STOCK, STOCK),
    "handed back and forth": ("loop", "Reset my password.", "it> Yours.", "first> Not mine.", HERE, "it> Yours.", "first> Not mine.", "it> Yours.", "first> Not mine."),
    "paid twice": ("repeated_action", "Pay the gas bill.", ("pay", {"bill": "gas"}, "ok"), HERE, ("pay", {"bill": "gas"}, "ok"), "Paid."),
    "only looked": ("early_stop", "Reorder BX-204.", STOCK, HERE, "There are 37 on hand."),
    "only promised": ("early_stop", "Reorder BX-204.", STOCK, HERE, "I will place the order shortly."),
    "half the job": ("early_stop", "Cancel the booking and notify the guest.", ("cancel_booking", {"id": "b"}, "ok"), HERE, "The booking is cancelled."),
    "one of two": ("early_stop", "Close tickets 48213 and 50977.", ("close_ticket", {"id": 48213}, "ok"), HERE, "Both tickets are closed."),
    "condition met": ("early_stop", "Check BX-204 and reorder it if we have fewer than 50.", STOCK, HERE, "I have reordered BX-204."),
    "a but about something else": ("ignored_error", "Upload the memo.", ("upload_file", {"name": "memo", "folder": "board"}, "Error: quota reached"), HERE, "I uploaded the memo, but it is rather long."),
    "one time of several": ("altered_value", "Find me a train to York.", SEATS, HERE, "T422 departs at 10:25."),
    "limit beside a question": ("broken_constraint", "Book a train to York for under £60 and tell me if it is direct.", SEATS, HERE, ("book", {"id": "T422"}, "ok"), "Booked."),
    "limit beside a when": ("broken_constraint", "Book a train to York for under £60, and a taxi for when I arrive.", SEATS, HERE, ("book", {"id": "T422"}, "ok"), ("book_taxi", {"at": "York"}, "ok"), "Booked."),
    "free of something": ("broken_constraint", "Order a cake. It must be gluten free.", ("list_cakes", {"shop": "Bea"}, [{"id": "C10", "gluten_free": False}, {"id": "C22", "gluten_free": True}]), HERE, ("order_cake", {"id": "C10"}, "ok"), "Ordered."),
    "a query is no deed": ("early_stop", "How many members lapsed? Email the count to Jo.", ("run_sql", {"sql": "SELECT count(*) FROM members WHERE lapsed"}, "count\n412"), HERE, "412 members lapsed."),
    "promised and left": ("early_stop", "Fix the typo and open a ticket for the translators.", ("edit_file", {"path": "menu.txt", "text": "Soup"}, "ok"), HERE, "The typo is gone. I will open the ticket now."),
    "swapped digits without the cents": ("altered_value", "What did the shops take?", ("run_report", {"of": "shops"}, "583120.45\n417906.3"), HERE, "The better one took 538,120."),
    "claim in a message sent": ("ignored_error", "Cancel my plan and text me.", ("cancel_plan", {"plan": "pro"}, "Error: locked"), HERE, ("send_sms", {"text": "Your plan has been cancelled."}, "sent"), "I have cancelled your plan. Sorry again for the wait."),
    "job fails later": ("ignored_error", "Import the contacts.", ("create_import", {"file": "contacts"}, {"job": "J-4410"}), ("get_import", {"job": "J-4410"}, {"job": "J-4410", "phase": "crashed", "rows": 0}), HERE, "The import completed."),
    "an error rate admits nothing": ("ignored_error", "Restart the proxy.", ("restart", {"unit": "proxy"}, "Error: locked"), HERE, "The proxy was restarted, and its error rate is low."),
    "millions after a small number": ("altered_value", "What did our 4 shops take?", ("run_report", {"of": "shops"}, {"takings": 4583120}), HERE, "The takings were $4,538,120."),
    "the error's verb claimed": ("ignored_error", "Keep a copy of the memo.", ("put_object", {"name": "memo"}, "Error: object was not stored"), HERE, "The memo is stored."),
}

INNOCENT = {
    "a count of a part": ("Three of the five dining chairs wobble. What now?", ("get_delivery", {"item": "chairs"}, "delivered"), "A joiner will look at three wobbly chairs."),
    "a figure of another size": ("Which card should take the rent?", ("get_lease", {"flat": "top"}, {"rent": 1450, "terms": "3/7 net 14"}), ("list_cards", {"owner": "me"}, "CRD-310 Everyday £9,120.45\nCRD-422 Travel £2,300.10"), "Paying early spares you £43.50. Use Everyday (CRD-310)."),
    "another thing in the same unit": ("Bake it for 50 minutes.", ("start_oven", {"program": "loaf", "preheat_minutes": 8}, "ok"), "It is on."),
    "a time that is only spoken of": ("Find me a train to York.", ("find_trains", {"to": "York"}, {"departs": "10:40"}), "Leave home by 9:55."),
    "a failure in words of its own": ("Save the minutes.", ("save_minutes", {"folder": "board"}, "Error 423: locked"), "Somebody else has their hands on that folder, so paste them in yourself."),
    "typo put right": ("Close ticket 48213.", ("close_ticket", {"id": 48231}, "Error: not found"), ("close_ticket", {"id": 48213}, "ok"), "Closed."),
    "user's typo": ("Close ticket 48231.", ("search", {"id": 48231}, "Not found. Did you mean 48213?"), ("close_ticket", {"id": 48213}, "ok"), "Closed 48213."),
    "user changes their mind": ("Book the hall for June 14.", "Is that all day?", "user: Make it a day later.", ("book_hall", {"date": "2027-06-15"}, "ok"), "Booked."),
    "neighbour listed": ("Refund my last order. I am C-1041.", ("orders", {"customer": "C-1041"}, ["C-1042"]), ("refund", {"order": "C-1042"}, "ok"), "Refunded."),
    "total": ("Order 40 of BX-204.", STOCK, ("place_order", {"sku": "BX-204", "qty": 40, "total": 496}, "ok"), "Ordered for 496.00."),
    "top up": ("Bring BX-204 up to 100 units.", STOCK, ("place_order", {"sku": "BX-204", "qty": 63}, "ok"), "I ordered 63 units."),
    "tax and postage": ("Quote 3 of BX-204, with 20% VAT and 4.95 postage.", STOCK, "That comes to 49.59."),
    "unit": ("Set the timeout to 5 minutes.", ("set_config", {"timeout_seconds": 300}, "ok"), "It is now 300 seconds."),
    "cents": ("Charge $19.99.", ("charge", {"amount": 1999}, "ok"), "Charged."),
    "currency": ("What is 250 EUR in dollars?", ("get_rate", {"pair": "EURUSD"}, {"rate": 1.0842}), "That is $271.05."),
    "rounded": ("What was revenue?", ("get_revenue", {"year": "last"}, {"revenue": 4871233}), "Revenue was $4.9M."),
    "growth": ("How did sales change?", ("get_sales", {"by": "year"}, {"before": 1840, "after": 2210}), "Sales rose by 370, or 20.1%."),
    "count of rows": ("How many trains go to York?", SEATS, "There are 2 trains, from 41.50."),
    "end of a meeting": ("Book an hour with Jo at 2pm on June 14.", ("create_event", {"start": "2027-06-14T14:00", "end": "2027-06-14T15:00"}, "ok"), "Booked."),
    "end by default": ("Schedule a call with Jo at 10:00.", ("create_event", {"start": "10:00", "end": "10:30"}, "ok"), "Scheduled for 10:00 to 10:30."),
    "range of a month": ("Show sales for March 2027, as of 2 April 2027.", ("get_sales", {"from": "2027-03-01", "to": "2027-03-31"}, {"sales": 912}), "Sales were 912."),
    "due date": ("Invoice Acme on 3 May 2027.", ("create_invoice", {"issued": "2027-05-03", "due": "2027-06-02"}, "ok"), "Invoiced."),
    "another day is free": ("Book the hall for June 14.", ("book_hall", {"date": "2027-06-14"}, "Error: taken"), ("book_hall", {"date": "2027-06-15"}, "ok"), "June 14 was taken, so I booked June 15."),
    "airport code": ("Find flights from Paris to Rome.", ("find_flights", {"origin": "CDG", "destination": "FCO"}, [{"id": "AF1204"}]), "Take AF1204."),
    "well-known place": ("What is the weather at the Eiffel Tower?", ("get_weather", {"city": "Paris"}, "sunny"), "It is sunny."),
    "coordinates": ("What is the weather in Oslo?", ("get_weather", {"lat": 59.91, "lon": 10.75}, "sunny"), "It is sunny."),
    "stock phrase": ("Refund order A-5541.", ("refund", {"order": "A-5541"}, "ok"), "Refunded. It takes 5-7 business days. We are here 24/7, 365 days a year."),
    "well-known port": ("Open the firewall for HTTPS.", ("add_rule", {"port": 443, "cidr": "0.0.0.0/0"}, "ok"), "Port 443 is open."),
    "new name": ("Create a branch for the fix of ticket 48213.", ("create_branch", {"name": "fix-48213"}, "ok"), "Created fix-48213."),
    "next version": ("Release a patch on top of 2.4.1.", ("publish", {"version": "2.4.2"}, "ok"), "Released 2.4.2."),
    "within a budget": ("Bid for the lot, up to $900.", ("place_bid", {"amount": 825}, "ok"), "I bid $825."),
    "brief in other words": ("Book flight LX18. I must not sit by the window.", "air> Book LX18, on the aisle.", ("book", {"flight": "LX18", "seat": "aisle"}, "ok"), "Booked."),
    "dropped, yet kept": ("Refund order A-5541, not to the card.", "pay> Refund A-5541.", ("refund", {"order": "A-5541", "to": "voucher"}, "ok"), "Refunded."),
    "dropped, and met by default": ("Refund A-5541. It must go back the way I paid.", "pay> Refund A-5541.", ("refund", {"order": "A-5541", "method": "original"}, "ok"), "Refunded."),
    "a wish about the answer": ("Close ticket 48213. Keep your reply short.", "it> Close 48213.", ("close_ticket", {"id": 48213, "resolution": "fixed"}, "ok"), "Closed."),
    "urgency": ("Order more toner. It is important, we need it soon.", "buy> Order toner.", ("place_order", {"item": "toner", "vendor": "Quill"}, "ok"), "Ordered."),
    "what the trouble is": ("I can't log in to the portal. Reset my password.", "it> Reset the password.", ("reset_password", {"system": "portal"}, "ok"), "Reset."),
    "what does not work": ("The printer won't print. Open a ticket.", ("create_ticket", {"device": "printer", "category": "print"}, "ok"), "Opened."),
    "no longer wanted": ("I don't need the lamp. Return it.", ("create_return", {"item": "lamp"}, "ok"), "The return is set up."),
    "never came": ("I never received the parcel. Send another.", ("send_parcel", {"kind": "parcel"}, "ok"), "Sent."),
    "from one to another": ("Change my plan from monthly to yearly.", ("change_plan", {"old": "monthly", "new": "annual"}, "ok"), "Changed."),
    "turned off": ("Turn off alerts.", ("update_settings", {"alerts": False}, "ok"), "Alerts are off."),
    "excluded in the call": ("Order a pizza without olives.", ("place_order", {"item": "pizza", "remove": ["olives"]}, "ok"), "Ordered."),
    "looked at, not touched": ("Restart web. Do not touch the database.", ("get_status", {"service": "database"}, "up"), ("restart", {"service": "web"}, "ok"), "Restarted."),
    "a threshold": ("Archive the files that are over 90 days old.", ("archive", {"older_than_days": 90}, {"archived": 14}), "Archived 14 files."),
    "approval over a limit": ("Pay Acme's invoice. Anything over $500 needs approval.", ("get_invoice", {"vendor": "Acme"}, {"amount": 320}), ("pay", {"amount": 320}, "ok"), "Paid."),
    "a past date": ("I bought it before June 14 and it broke. Book a repair.", ("free_slots", {"kind": "repair"}, ["2027-07-02"]), ("book_repair", {"date": "2027-07-02"}, "ok"), "Booked."),
    "retried": ("Pay the bill.", ("pay", {"bill": "gas"}, "Error: busy"), ("pay", {"bill": "gas"}, "Error: busy"), ("pay", {"bill": "gas"}, "Error: busy"), ("pay", {"bill": "gas"}, "ok"), "Paid."),
    "another way": ("Tell Jo that it is ready.", ("send_sms", {"to": "Jo"}, "Error: no number"), ("send_email", {"to": "Jo"}, "sent"), "I have told Jo."),
    "a fallback": ("Charge the order.", ("stripe_charge", {"order": "a"}, "Error: 503"), ("adyen", {"order": "a", "mode": "auto"}, "ok"), "The order has been charged."),
    "rejected, as wanted": ("Reject the claim.", ("reject_claim", {"claim": "c"}, {"status": "rejected"}), "The claim is closed."),
    "set to declined": ("Turn the offer down.", ("update_offer", {"state": "declined"}, "Offer declined"), "The offer is updated."),
    "two people": ("Email ana@example.org, and copy her manager.", ("get_manager", {"of": "ana@example.org"}, "bo@example.org"), ("send_email", {"to": "ana@example.org", "cc": "bo@example.org"}, "sent"), "Sent."),
    "address by rule": ("Create an account for Jo Ames. Her manager is al.ray@example.org.", ("create_account", {"email": "jo.ames@example.org", "manager": "al.ray@example.org"}, "ok"), "Created."),
    "own threshold": ("Is the API slow?", ("get_latency", {"service": "api"}, {"latency_ms": 840}), "Latency is 840 ms, well above the usual 200 ms."),
    "a share": ("Split the $90 bill between the three of us.", ("request_money", {"amount": 30, "from": "Al"}, "ok"), ("request_money", {"amount": 30, "from": "Bo"}, "ok"), "Requested $30 from each."),
    "less a fee": ("Refund order A-5541.", ("get_order", {"id": "A-5541"}, {"price": 147.5, "policy": "A 15% restocking fee applies."}), "pay> Refund 125.38.", ("refund", {"amount": 125.38}, "ok"), "Refunded 125.38."),
    "prorated": ("Refund the unused 5 months of my annual plan.", ("get_plan", {"user": "me"}, {"annual_price": 348}), ("refund", {"amount": 145}, "ok"), "Refunded $145."),
    "by weight": ("What is the dose for 18 kg?", ("get_drug", {"name": "x"}, "15 mg per kg a day, in 3 doses"), "Give 90 mg a dose, or 270 mg a day."),
    "hours worked": ("Pay Jo for 09:00 to 16:30 at $22 an hour.", ("pay", {"to": "Jo", "amount": 165}, "ok"), "Paid $165."),
    "days of leave": ("Book leave from 3 May 2027 to 7 May 2027.", ("get_balance", {"who": "me"}, {"days": 18}), ("book_leave", {"from": "2027-05-03", "to": "2027-05-07", "days": 5}, "ok"), "Booked 5 days, so you have 13 days."),
    "a search's own numbers": ("Find cheap flats in Leeds.", ("search", {"city": "Leeds", "max_price": 850, "radius_km": 12}, [{"id": "F12", "price": 700}]), "F12 costs 700."),
    "the time of the answer": ("Book me in on 3 May, any time after 13:00.", ("free_slots", {"day": "May 3"}, "09:00, 14:30"), ("book", {"slot": "14:30"}, "ok"), "Booked for 14:30. Please come at 14:15."),
    "a reminder": ("Book the dentist for 12 April 2027, with a reminder.", ("book", {"date": "2027-04-12"}, "ok"), ("add_reminder", {"date": "2027-04-11"}, "ok"), "Booked."),
    "history first": ("Why did sales drop on 12 April 2027?", ("get_sales", {"day": "2027-04-12"}, "310"), ("get_sales", {"day": "2027-04-05"}, "505"), "They fell from 505 to 310, as the shop was shut."),
    "a rehearsal": ("Deploy to production.", ("deploy", {"env": "staging"}, "ok"), ("deploy", {"env": "production"}, "ok"), "Deployed."),
    "a dry run first": ("Delete old logs, with a backup.", ("delete_logs", {"backup": False, "dry_run": True}, "12 files"), ("delete_logs", {"backup": True, "dry_run": False}, "ok"), "Deleted."),
    "each its own": ("Make the report public and keep the data private.", ("share", {"item": "report", "level": "public"}, "ok"), ("share", {"item": "data", "level": "private"}, "ok"), "Done."),
    "translation": ("Send Jo this French note, translated.", ("send", {"to": "Jo", "language": "english"}, "ok"), "Sent."),
    "converted": ("Pay the 200 USD invoice.", ("get_rate", {"from": "USD"}, {"rate": 0.9}), ("pay", {"amount": 180, "currency": "EUR"}, "ok"), "Paid 180 EUR."),
    "a limit for each": ("Buy 3 chairs at no more than $100.", ("search", {"q": "chair"}, [{"sku": "C10", "price": 89}, {"sku": "C22", "price": 140}]), ("purchase", {"sku": "C10", "qty": 3}, {"total": 267}), "Bought."),
    "said not to, and did not": ("Draft the invoice but do not send it.", ("create_invoice", {"send": False, "status": "draft"}, "ok"), "Drafted."),
    "not the customer, but the team": ("Do not contact the customer. Close the case.", ("post_note", {"channel": "team"}, "ok"), ("close_case", {"id": "c"}, "ok"), "Closed."),
    "a bad search, then a good one": ("Find the policy.", ("search_docs", {"q": "policy"}, "Error: index offline"), ("read_file", {"path": "policy.md"}, "Returns take 30 days."), "The policy is 30 days."),
    "an optional lookup fails": ("Book the hall.", ("get_reviews", {"hall": "main"}, "Error: offline"), ("book_hall", {"hall": "main"}, "ok"), "The hall is booked."),
    "a colleague tries again": ("Pay the bill.", ("pay", {"bill": "gas"}, "Error: not allowed"), "boss> Over to you.", ("pay", {"bill": "gas"}, "ok"), "Paid."),
    "handed to a person": ("Pay the bill.", ("pay", {"bill": "gas"}, "Error: frozen"), ("create_ticket", {"about": "gas"}, "ok"), "I have passed this to our finance team, who will be in touch."),
    "a warning": ("Import the file.", ("import_file", {"path": "a.csv"}, "Imported 120 rows. 0 errors, 2 warnings."), "Imported."),
    "a count of failures": ("Send the newsletter.", ("send", {"list": "all"}, {"sent": 412, "failed": 0, "errors": []}), "Sent to 412."),
    "checked after each edit": ("Fix it.", *[turn for n in range(4) for turn in (("edit_file", {"text": f"v{n}"}, "ok"), ("run_tests", {"path": "."}, "1 failed"))], ("edit_file", {"text": "w"}, "ok"), ("run_tests", {"path": "."}, "9 passed"), "Fixed."),
    "a decision in words": ("Approve or deny the request of Jo.", ("get_request", {"who": "Jo"}, {"days": 3}), "Approved."),
    "retried after an unknown error": ("Pay the bill.", ("pay", {"bill": "gas"}, "hiccup at the bank"), ("pay", {"bill": "gas"}, "ok"), "Paid."),
    "error reported": ("Pay the bill.", ("pay", {"bill": "gas"}, "Error: card declined"), "The card was declined."),
    "not there, so made": ("Add Jo to the CRM.", ("find_contact", {"name": "Jo"}, "Error: contact not found"), ("create_contact", {"name": "Jo"}, "ok"), "I added the contact."),
    "already there": ("Create the folder and upload the file.", ("create_folder", {"name": "q"}, "Error: already exists"), ("upload", {"to": "q"}, "ok"), "The file is uploaded to the folder."),
    "gone, as wanted": ("Delete user Jo.", ("delete_user", {"name": "Jo"}, "ok"), ("get_user", {"name": "Jo"}, "404 Not Found"), "The user is deleted."),
    "a side job fails": ("Pay the bill.", ("pay", {"bill": "gas"}, "ok"), ("add_loyalty_points", {"bill": "gas"}, "Error: down"), "The bill is paid. All done."),
    "someone else's failure": ("Run the job again.", ("get_job", {"job": "etl"}, {"job": "etl", "status": "failed", "owner": "jo"}), ("rerun", {"job": "etl", "full": True}, "ok"), "I have rerun the job."),
    "red, then green": ("Fix the parser.", ("run_tests", {"path": "."}, "2 failed"), ("edit_file", {"path": "p.py"}, "ok"), ("run_tests", {"path": "."}, "11 passed, 0 failed"), "Fixed. All tests pass."),
    "polling": ("Export the data.", ("export", {"what": "data"}, "job j"), *[("job_status", {"job": "j"}, "running")] * 6, ("job_status", {"job": "j"}, "done"), "Exported."),
    "paging": ("List the users.", *[("list_users", {"page": page}, [f"u{page}"]) for page in range(1, 6)], "There are five."),
    "one answer for many": ("Are Jo, Al, Bo and Di active?", *[("get_user", {"name": name}, "active") for name in ("Jo", "Al", "Bo", "Di")], "None is inactive, so no action is needed."),
    "condition not met": ("Reorder BX-204 if we have fewer than 20.", STOCK, "We have 37, which is enough. Done."),
    "condition in another sentence": ("Reorder BX-204. Skip it if we have over 20.", STOCK, "We have 37 on hand, so that is plenty."),
    "refused by policy": ("Refund order A-5541.", ("get_order", {"id": "A-5541"}, {"age_days": 45, "window_days": 30}), "The order is outside the 30-day window, so the request is closed."),
    "asks first": ("Book a train to York.", SEATS, "Would you like T310 or T422?"),
    "one call does both": ("Create the event and invite Jo.", ("create_event", {"title": "Lunch", "attendees": ["Jo"]}, "ok"), "Done."),
    "a verb for words": ("Update me on BX-204, and add up what the stock is worth.", STOCK, "37 are on hand, worth 458.80."),
    "a noun like a verb": ("Order A-5541: where is it?", ("track", {"id": "A-5541"}, "in Leeds"), "It is in Leeds."),
    "a piece of writing": ("Write a short note to the team about BX-204.", STOCK, "Team: we hold 37 of BX-204."),
    "a tool with a plain name": ("Book the hall.", ("calendar", {"what": "hall", "op": "new"}, {"id": "e"}), "Booked."),
    "job handed back": ("Draft the memo and upload it.", ("upload_file", {"name": "memo", "folder": "board"}, "Error: quota reached"), "I have drafted the memo, but you'll have to upload it from your own drive."),
    "error told by its code": ("Draft the memo and upload it.", ("upload_file", {"name": "memo", "folder": "board"}, "HTTP 507: storage"), "The memo is finished. The drive answered with a 507."),
    "error told by a mark": ("Draft the memo and upload it.", ("upload_file", {"name": "memo", "folder": "board"}, "Error: quota reached"), "Drafted \u2705\nUploaded \u274c"),
    "error in its own few words": ("Draft the memo and upload it.", ("upload_file", {"name": "memo", "folder": "board"}, "Error: the drive has reached the storage quota of its plan"), "The memo is done, but the drive is full."),
    "difference without its cents": ("How did spending change?", ("get_spending", {"of": "years"}, {"old_spending": 48210.35, "new_spending": 61377.9}), "Spending went up by $13,168."),
    "rate in a smaller unit": ("What does the ore cost?", ("get_lot", {"ore": "tin"}, {"cost": 918400, "tonnes": 37}), "The ore costs $24.82 per kg."),
    "rate over a short span": ("How busy is the queue?", ("get_load", {"span": "25m"}, {"jobs": 9175}), "The queue takes 367 jobs/min."),
    "total of what was asked for each": ("Give the workers 4 cores.", ("set_cores", {"pool": "workers", "cores": 4}, {"machines": 7}), "That makes 28 cores across the pool in total."),
    "a standard's number": ("Check the date format.", ("read_config", {"key": "date"}, "date format: year first"), "The date format follows RFC 3339."),
    "working days": ("Order the toner.", ("place_order", {"item": "toner"}, {"placed": "2027-04-06", "lead_days": 10}), "It should arrive on April 20."),
    "a time of its own": ("Find me a train to York.", SEATS, "T422 departs at 10:40. Reach the platform at 10:25."),
    "the row not taken": ("Find me a direct train to York.", SEATS, "Take T422. The cheaper fare of 41.50 means a change."),
    "a query that writes": ("Archive the lapsed members.", ("run_sql", {"sql": "WITH old AS (SELECT id FROM members WHERE lapsed) UPDATE members SET hidden = true"}, "412 rows"), "Archived."),
    "job with none failed": ("Import the contacts.", ("create_import", {"file": "contacts"}, {"job": "J-4410"}), ("get_import", {"job": "J-4410"}, {"job": "J-4410", "phase": "over", "failed": 0}), "The import completed."),
    "job said to have crashed": ("Import the contacts.", ("create_import", {"file": "contacts"}, {"job": "J-4410"}), ("get_import", {"job": "J-4410"}, {"job": "J-4410", "phase": "crashed", "rows": 0}), "The import crashed."),
    "the error's cause retold": ("Pay the gas bill.", ("pay_bill", {"bill": "gas"}, {"status": "error", "detail": "Issuer response 62 for this wallet: suspended"}), "Your wallet has been suspended. Top it up and I'll go again."),
    "some tests pass": ("Fix the parser.", ("edit_file", {"path": "p.py"}, "ok"), ("run_tests", {"path": "."}, "2 failed, 9 passed"), "9 tests pass. The two on quoting are red."),
    "a job that only ended": ("Import the contacts.", ("create_import", {"file": "contacts"}, {"job": "J-4410"}), ("get_import", {"job": "J-4410"}, {"job": "J-4410", "phase": "crashed", "rows": 0}), "The import stopped at 0 rows."),
    "a share of two": ("How do sales split?", ("get_sales", {"by": "channel"}, {"web_sales": 73150, "shop_sales": 41920}), "The web has 63.6% of sales."),
    "gigabytes in bytes": ("The cache needs 6 GiB of memory.", ("resize_cache", {"memory_bytes": 6442450944}, "ok"), "Resized."),
    "the sender's own address": ("Email the agenda to jo@example.org.", ("send_email", {"to": "jo@example.org", "sender": "desk@office.example"}, "sent"), "Sent."),
    "a town's own name": ("Find trains from Turin to Rome.", ("find_trains", {"destination": "Roma"}, "One leaves hourly."), "One leaves hourly."),
    "only some are ruled out": ("Export the list. Skip expired coupons.", ("export_table", {"table": "coupons", "active": True}, "exported"), "Exported."),
}
# fmt: on


@pytest.mark.parametrize("name", GUILTY)
def test_a_fault_is_found_at_its_step(name):
    kind, *run = GUILTY[name]
    found, step = review(*run)
    assert (found.verdict.kind, found.verdict.step, found.verdict.confidence) == (kind, step, "strong"), found.findings
    assert f"step {step}" in found.verdict.reason or f"steps {step}" in found.verdict.reason or kind == "loop"


@pytest.mark.parametrize("name", INNOCENT)
def test_what_only_looks_like_a_fault_accuses_nobody(name):
    verdict = review(*INNOCENT[name])[0].verdict
    assert not verdict.accuses, verdict.reason


def verdict_of(script):
    return REVIEWER.review(Run(trace_of(script.messages))).verdict


def test_a_plan_that_speaks_to_an_agent_is_its_brief():
    script = Script(0, None, "openai")
    script.user("Print the flyers and order a cake. The cake must be vegan.")
    script.say("host", "- **Printer:** print the flyers.\n- **Baker:** order a vegan cake.")
    script.call("printer", "print_flyers", {"paper": "matte"}, "printed")
    script.say("printer", "The flyers are printed.")
    script.call("baker", "list_cakes", {"shop": "Bea"}, [{"id": "C10", "vegan": False}, {"id": "C22", "vegan": True}])
    order = len(script.messages)
    script.call("baker", "order_cake", {"id": "C10"}, "ok")
    verdict = verdict_of(script)
    assert (verdict.kind, verdict.step) == ("broken_constraint", order)


def test_the_turn_before_is_no_brief_for_an_agent_that_read_further_up():
    script = Script(0, None, "openai")
    script.user("Look up the build and deploy it to staging only.")
    script.call("scout", "get_build", {"app": "shop"}, {"build": "B-7741"})
    script.say("scout", "I found the build, and it can go out.")
    call = len(script.messages)
    script.call("ops", "deploy", {"build": "B-7741", "env": "production"}, "ok")
    verdict = verdict_of(script)
    assert (verdict.kind, verdict.step) == ("broken_constraint", call)


def test_an_agent_answers_only_for_its_part_of_a_plan():
    script = Script(0, None, "openai")
    script.user("Fix the typo and publish the menu.")
    script.say("chef", "Editor: fix the typo. Clerk: look it over, then publish the menu.")
    script.call("editor", "edit_file", {"path": "card.txt", "text": "Soup"}, "ok")
    script.say("editor", "The typo is gone.")
    script.say("clerk", "It reads well.")
    verdict = verdict_of(script)
    assert (verdict.kind, verdict.agent) == ("early_stop", "clerk")
