import os
import shutil
from functools import cache

import pytest

from tests.adapters.web.client import Client
from tests.support.forks import forked, run_command
from verdict_ledger.adapters.web.server import create_app

CHROMIUM_FEATURES_OFF = (
    # Chromium heeds only the last such list, so this one repeats what Playwright switches off.
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay",
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning",
    # An address bar that nobody sees, and new frames and processes for each page. Together with
    # the emulated graphics card, they took half of the browser's time.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "RenderDocument,SpareRendererForSitePerProcess",
)
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--start-fullscreen",
    f"--disable-features={','.join(CHROMIUM_FEATURES_OFF)}",
]


@pytest.fixture
def app(ledger):
    return create_app(ledger)


@pytest.fixture
def user(app, ledger):
    return lambda name, *roles: Client(app, ledger.add_user(name, roles=roles).token)


@pytest.fixture
def served(cli):
    """`vledger serve` in a process of its own: its address, and the link that it prints."""
    with forked(run_command, "serve", "--port=0", env=cli.env) as server:
        link = next(line.strip() for line in server.stdout if "token=" in line)
        yield link.partition("/sign-in")[0], link


@pytest.fixture(scope="package")
def launch():
    """Starts Chromium, once for each setting of its back/forward cache."""
    # The check of the lowest versions runs this folder's other tests without it.
    from playwright.sync_api import expect, sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not path and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        yield cache(
            lambda page_cache: playwright.chromium.launch(
                executable_path=path,
                args=CHROMIUM_FLAGS,
                ignore_default_args=["--disable-back-forward-cache"] if page_cache else None,
            )
        )


@pytest.fixture
def open_page(served, launch):
    """A page that is signed in with a token, or else as the server's first admin."""
    pages = []

    def open_page(token=None, *, at=None, page_cache=False):
        pages.append(page := launch(page_cache).new_page(base_url=served[0]))
        link = f"/sign-in?token={token}" if token else served[1]
        if at:
            # This takes the cookie, without the cost of the page that signing in leads to.
            page.request.get(link, max_redirects=0)
        page.goto(at or link)
        return page

    yield open_page
    for page in pages:
        page.close()
