"""The system's Chromium, driven by Playwright."""

import contextlib
import os
import shutil
import sys

sys.path.append(os.environ["FACEIDENT_BUILD_DIR"] + "/tests/peers/packages")

from playwright.sync_api import expect, sync_playwright  # noqa: E402

from service import PATIENCE_S  # noqa: E402

DESK = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 720}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=PATIENCE_S * 1000)


@contextlib.contextmanager
def chromium():
    """It can reach no host but the loopback interface."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-gpu", "--disable-quic", "--no-proxy-server",
                  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"])
