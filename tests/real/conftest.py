import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)


@pytest.fixture
def page():
    """Opens a page in Chromium, and checks afterwards that the console is clean and that no request left."""

    # Playwright keeps an event loop running, which would stop `moot run` in this process: run studies first.
    @contextmanager
    def opened(address, *, failed_requests=False, **settings):
        if not (chromium := shutil.which("chromium")):
            pytest.skip("needs `chromium` on PATH")
        address = address if address.startswith("http") else Path(address).resolve().as_uri()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
            tab, complaints, requests = browser.new_page(**settings), [], []
            tab.on("console", lambda message: complaints.append(message.text))
            tab.on("pageerror", lambda error: complaints.append(error.message))
            tab.on("request", lambda request: requests.append(request.url))
            tab.goto(address)
            yield tab
            assert not [text for text in complaints if not (failed_requests and "Failed to load resource" in text)]
            assert [url for url in requests if not url.startswith(address)] == []

    return opened
