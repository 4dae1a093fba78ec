import locale
import os
import shutil
import signal
from importlib.util import find_spec

import pytest
from hypothesis import settings

# Test processes already fill the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# A shell's & and nohup ignore these, and the processes that tests interrupt would inherit that.
# A handler is not inherited. A hang-up stays harmless here, as nohup's user asked.
for name, handler in {"SIGINT": signal.default_int_handler, "SIGHUP": lambda *_: None}.items():
    if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_configure():
    if locale.getpreferredencoding().lower() != "utf-8":
        raise pytest.UsageError("The tests read and write their files as UTF-8. Set PYTHONUTF8=1.")


@pytest.fixture(scope="session")
def r():
    """For tests of detectors in R, which only CI must run."""
    if not (shutil.which("R") and find_spec("rpy2")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("R or the extra r is not installed.")


@pytest.fixture(scope="module")
def chromium():
    """A headless Chromium that can reach no host but this one.

    It lasts for one module, because Playwright's event loop would get in the way of other tests.
    """
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    from playwright.sync_api import sync_playwright

    offline = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=offline)
        yield browser
        browser.close()
