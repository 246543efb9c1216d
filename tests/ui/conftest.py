"""The pages in this process, and `ome ui` as a real process before a real browser."""

import os
import shutil
import subprocess

import pytest
from fastapi.testclient import TestClient

from ome_hooks.api import candidates, runs
from ome_hooks.ui.app import create_app
from ome_hooks.ui.visit import Site
from ome_hooks.workspace import Workspace
from tests.conftest import OME, interrupt

ORIGIN = "http://127.0.0.1:8000"


@pytest.fixture
def site(library, home):
    return Site(str(library.root), str(home))


@pytest.fixture
def stranger(site):
    return TestClient(create_app(site), base_url=ORIGIN + site.keys.root)


@pytest.fixture
def client(site):
    admitted = TestClient(create_app(site), base_url=ORIGIN + site.keys.root)
    admitted.get(ORIGIN + site.keys.entrance)
    return admitted


@pytest.fixture
def propose():
    """Adds a candidate, and returns its key in review."""

    def add(name, *triggers, **fields):
        run = runs.start(Workspace(), run_id="run")["runId"]
        card = {"id": name, "title": name, "summary": f"About {name}.", "rule": "Take care."}
        candidates.add_candidate(Workspace(), run, card | {"triggers": list(triggers)} | fields)
        return f"global:candidate:{name}@run"

    return add


@pytest.fixture
def launch(_lexicon):
    """Starts `ome ui` and returns the address that it prints. It must end cleanly, having logged no fault."""
    started = []

    def start(*arguments):
        server = subprocess.Popen([OME, "ui", *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        started.append(server)
        return server.stdout.readline().removeprefix("Open ").strip()

    yield start
    for server in started:
        assert interrupt(server) == (0, "")


# Playwright keeps an event loop running, which must be gone before other modules' tests start their own.
@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    if not (program := shutil.which("chromium")):
        pytest.skip("There is no chromium on PATH; Debian's package of that name has one")
    environment = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": os.environ["PATH"]}
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, env=environment)


@pytest.fixture
def page(chromium):
    """A tab. Any error in its console fails the test, unless the test takes it out of `page.errors`."""
    with chromium.new_context() as context:
        tab = context.new_page()
        tab.errors = []
        tab.on("console", lambda message: message.type == "error" and tab.errors.append(message.text))
        tab.on("pageerror", lambda error: tab.errors.append(str(error)))
        yield tab
        assert tab.errors == []


@pytest.fixture
def visit(page, launch):
    """Starts the pages, and goes to one of them as a person would."""

    def go(name):
        page.goto(launch("--no-open"))
        page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()
        page.wait_for_url(f"**/{name.lower()}")

    return go
