"""Starting the Chromium and the Firefox on PATH so that they reach loopback only."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FIREFOX = next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)
NO_CHROMIUM = "Chromium is not on PATH. On Debian: apt-get install chromium"

_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
]
_PREFERENCES = {
    # No name resolves, which leaves 127.0.0.1.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    # Background requests and telemetry.
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    # A stand-in sound card: without one, Firefox refuses a file that has no picture.
    "media.cubeb.force_mock_context": True,
    # Reading ahead as on a real network. Over loopback it would fetch a whole recording at once.
    "media.throttle-regardless-of-download-rate": True,
    # What Chromium is told through the context's options.
    "ui.prefersReducedMotion": 1,
}


def chromium(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)


def launch(playwright: Playwright, engine: str, downloads: Path | None = None) -> Browser:
    """Skips the test if the browser is missing."""
    if engine == "chromium":
        return chromium(playwright) if CHROMIUM else pytest.skip(NO_CHROMIUM)
    if not FIREFOX:
        pytest.skip("Firefox is not on PATH. On Debian: apt-get install firefox-esr")
    # This channel drives the stock browser over WebDriver BiDi. The default one needs a patched build.
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=FIREFOX, firefox_user_prefs=_PREFERENCES, downloads_path=downloads
    )
