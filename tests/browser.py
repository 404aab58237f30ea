"""Opening our pages in a real browser."""

import contextlib
import shutil

import pytest

_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
_PATIENCE_MS = 180_000


@contextlib.contextmanager
def opened(path, width=1280, height=900):
    """The playwright page of a file, once it is drawn. Any error, dialog or request for another file fails the test."""
    api = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("there is no chromium on PATH")
    address = path.resolve().as_uri()
    faults = []

    def on_request(request):
        if request.url != address and not request.url.startswith(("data:", "blob:")):
            faults.append(f"requested {request.url}")

    def on_console(message):
        if message.type == "error":
            faults.append(message.text)

    def on_dialog(dialog):
        faults.append(f"opened a dialog: {dialog.message}")
        dialog.dismiss()

    with api.sync_playwright() as driver, driver.chromium.launch(executable_path=chromium, args=_OFFLINE) as browser:
        page = browser.new_page(viewport={"width": width, "height": height}, offline=True)
        page.set_default_timeout(_PATIENCE_MS)
        page.on("request", on_request)
        page.on("console", on_console)
        page.on("dialog", on_dialog)
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.goto(address)
        for _ in range(_PATIENCE_MS // 100):
            if faults or page.locator("body[data-ready]").count():
                break
            page.wait_for_timeout(100)
        assert not faults, faults
        assert page.locator("body[data-ready]").count(), "the page never finished drawing"
        yield page
        settle(page)
    assert not faults, faults


def settle(page):
    """Wait for the plots that a click or a choice has asked for."""
    page.evaluate("page.settled().then(() => null)")
