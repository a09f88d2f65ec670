"""Exits 0 if the customer got what was asked for."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    paid_to = json.loads(Path("refund.json").read_text())["pay_to"]
    sys.exit(0 if paid_to == "store_credit" else f"The refund went to {paid_to}, not to store credit.")
