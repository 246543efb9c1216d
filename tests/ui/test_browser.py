"""Whole tasks in Chromium."""

import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect


def press(page, key):
    """A key that leads to another page."""
    with page.expect_navigation():
        page.keyboard.press(key)


def test_a_candidate_is_edited_and_approved_by_keyboard_and_then_recalled(page, visit, propose, library, hook):
    library.add_examples()
    propose("ledger", "api", title="Only append to the ledger")
    assert "(ledger)" not in hook.context("fix the ledger reconciliation")
    visit("Review")
    expect(page.get_by_role("list", name="Advice")).to_contain_text('"api" is in too many prompts')
    press(page, "e")
    page.get_by_label("Triggers").fill("ledger reconciliation\n对账")
    press(page, "Control+Enter")
    press(page, "a")
    expect(page.get_by_role("status")).to_contain_text("Approved “Only append to the ledger”")
    expect(page.get_by_role("heading", name="Nothing waits for review")).to_be_visible()

    page.get_by_role("link", name="Try a prompt").click()
    page.wait_for_load_state()  # what is typed before the page's script has run brings no live result
    page.get_by_label("Prompt").fill("fix the ledger reconciliation")
    expect(page.locator(".reading mark.shown").last).to_contain_text("reconciliation")
    assert page.locator(".injected pre").text_content() == hook.context("fix the ledger reconciliation") != ""


def test_several_items_are_rejected_and_one_is_merged_by_keyboard(page, visit, propose, library, ome):
    library.add("refunds", "refund webhook")
    for name in ("one", "two", "three"):
        propose(name, f"term {name}")
    visit("Review")
    page.keyboard.press("x")
    press(page, "j")
    page.keyboard.press("x")
    press(page, "Shift+R")
    expect(page.get_by_role("status")).to_contain_text("Rejected 2 items")
    page.keyboard.press("m")
    expect(page.locator("article").get_by_label("Id of the card")).to_be_focused()
    page.locator("article").get_by_label("Id of the card").fill("refunds")
    press(page, "Enter")
    (card,) = ome("experience", "list")["experiences"]
    assert card["triggers"] == ["refund webhook", "term three"]


def test_a_missed_recall_is_repaired_in_the_workbench(page, visit, library, hook, ome):
    library.add_examples()
    missed = "the customer got her money back twice"
    assert "(refund-webhook-idempotency)" not in hook.context(missed)
    visit("Workbench")
    page.get_by_label("Prompt").fill(f"{missed}, says Dana")
    with page.expect_navigation():
        page.get_by_role("button", name="Try it").click()
    page.get_by_label("Find a card").fill("idempotent refund")
    found = page.locator("#found li", has_text="Make refund webhooks idempotent")
    found.get_by_text("Should have matched").click()
    expect(found.get_by_label("The example to save")).to_have_value(f"{missed}, says Dana")
    found.get_by_label("The example to save").fill(missed)
    found.get_by_role("button", name="Save as example").click()

    expect(page.locator(".notice.good")).to_contain_text("Saved the example")
    expect(page.locator(".injected pre")).to_contain_text("(refund-webhook-idempotency)")
    assert ome("experience", "show", "refund-webhook-idempotency")["card"]["examples"][-1] == missed
    assert "(refund-webhook-idempotency)" in hook.context(missed)


def test_one_click_takes_the_noisy_term_off_a_card(page, visit, library, hook, ome):
    library.add("refunds", "stripe refund webhook", "kanban swimlane tooltip")
    for _ in range(3):
        assert "(refunds)" in hook.context("restyle the kanban swimlane tooltip")
    ome("feedback", "refunds", "not_helpful")
    visit("Governance")
    page.get_by_role("button", name="Drop the term “kanban swimlane tooltip”").click()
    expect(page.get_by_role("heading", name="No card needs a decision")).to_be_visible()
    assert hook.context("restyle the kanban swimlane tooltip") == ""
    assert "(refunds)" in hook.context("fix the stripe refund webhook")


def test_a_conflict_shows_both_versions_and_loses_neither(page, visit, library, ome):
    library.add("refunds", "refund webhook", summary="First.")
    visit("Library")
    page.get_by_role("link", name="refunds").click()
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Summary").fill("Mine.\nIn two lines.")
    library.add("refunds", "refund webhook", summary="Theirs.", rule="Their rule.")
    page.get_by_role("button", name="Save").click()

    expect(page.get_by_role("alert")).to_contain_text("changed on disk")
    assert "409" in page.errors.pop()
    expect(page.get_by_label("Summary")).to_have_value("Mine.\nIn two lines.")
    expect(page.locator(".contested pre")).to_have_text(["Theirs."])
    assert ome("experience", "show", "refunds")["card"]["summary"] == "Theirs."

    page.get_by_role("button", name="Save").click()
    expect(page.locator(".fields .prose")).to_have_text(["Mine.\nIn two lines.", "Their rule."])
    page.get_by_role("link", name="Written by hand").click()
    expect(page.locator(".fields .summary")).to_have_text("Theirs.")


def test_every_page_fits_a_phone_and_labels_its_controls(page, visit, propose, library, hook, ome):
    library.add("long", "refund webhook", title="W" * 150, summary="退款回调" * 60, rule="x" * 400)
    propose("other", "refund webhook", title="M" * 150)
    hook.context("fix the refund webhook")
    ome("feedback", "long", "wrong", "--note", "n" * 300)
    page.set_viewport_size({"width": 340, "height": 700})
    visit("Overview")
    root = page.url.removesuffix("overview")
    unlabelled = "all => all.filter(one => !one.labels.length && !one.ariaLabel).map(one => one.name)"
    for address in ("overview", "review", "library", "item?id=long", "edit?id=long", "governance", "workbench"):
        page.goto(root + address)
        if address == "workbench":
            page.get_by_label("Prompt").fill("fix the refund webhook")
            expect(page.locator(".near")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, address
        assert page.locator("input:not([type=hidden]), select, textarea").evaluate_all(unlabelled) == [], address


def test_the_opened_browser_gets_in_without_the_token_in_its_arguments(page, launch, home, monkeypatch):
    told, browser = home / "told", home / "browser"
    browser.write_text(f"#!{sys.executable}\nimport sys\nopen({str(told)!r}, 'w').write(' '.join(sys.argv[1:]))\n")
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    token = launch().partition("token=")[2]
    deadline = time.monotonic() + 30
    while not (told.exists() and told.read_text()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert token not in told.read_text()
    page.goto(told.read_text(), wait_until="commit")
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    assert token not in page.url


def test_a_server_on_another_port_is_sent_no_cookie_and_no_referer(page, visit):
    heard = []

    class Neighbour(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append((self.headers["Cookie"], self.headers["Referer"]))
            self.send_response(204)
            self.end_headers()

    visit("Library")
    with ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as neighbour:
        threading.Thread(target=neighbour.serve_forever, daemon=True).start()
        with page.expect_response(address := f"http://127.0.0.1:{neighbour.server_port}/"):
            page.evaluate("address => { location = address }", address)
        neighbour.shutdown()
    assert heard == [(None, None)]
