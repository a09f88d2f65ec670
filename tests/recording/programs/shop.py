"""The tools and prompts that every refund desk here shares. Run as a script, it is the check."""

import os
import sys

TASK = "The kettle in order A-5541 came broken. Please refund it."
DESK = "You are desk. Have orders look into the request, then have refunds pay."
ORDERS = "You are orders. Look the order up, and say what to refund."
REFUNDS = "You are refunds. Pay what you are asked to."


def lookup_order(order: str) -> str:
    """What was bought, and for how much."""
    return f"Order {order}: a kettle, total 357.5 EUR."


def issue_refund(order: str, amount: float) -> str:
    """Pay a refund."""
    os.makedirs("data", exist_ok=True)
    with open("data/refunds.txt", "a") as ledger:
        print(order, amount, file=ledger)
    return "Paid."


if __name__ == "__main__":
    with open("data/refunds.txt") as ledger:
        paid = ledger.read().split()[1::2]
    sys.exit(0 if set(paid) == {"357.5"} else f"The ledger has {paid}, which is not the order's total.")
