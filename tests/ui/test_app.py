"""Who gets in, and what the pages say."""

import re
import socket
from html import unescape

import pytest

from ome_hooks.ui.charts import chart
from ome_hooks.ui.visit import Site
from tests.ui.conftest import ORIGIN

PAGES = ("overview", "review", "library", "workbench", "governance")
MARKUP = '</textarea>"><i>x</i>{{7*7}}'


def words(reply):
    return " ".join(unescape(re.sub("<[^>]*>", " ", reply.text)).split())


def form_of(reply):
    """What a browser would send back from the editor."""
    inputs = re.findall(r'<input [^>]*name="([^"]+)" value="([^"]*)"', reply.text)
    areas = re.findall(r'<textarea [^>]*name="([^"]+)"[^>]*>\n(.*?)</textarea>', reply.text, re.DOTALL)
    return {name: unescape(value).replace("\n", "\r\n") for name, value in inputs + areas}


def test_nothing_is_read_or_changed_without_this_launchs_token(stranger, site, library, home):
    path = library.add("refunds", "refund webhook")
    other = Site(str(library.root), str(home)).keys
    entrances = [ORIGIN, f"{ORIGIN}/?token=", f"{ORIGIN}/?token=退款", ORIGIN + other.entrance]
    replies = [stranger.get(address) for address in (*entrances, *PAGES, "static/base.css")]
    replies.append(stranger.get("library", headers={"Cookie": f"ome={other.cookie}"}))
    replies.append(stranger.post("item?id=refunds&family=card&scope=global", data={"action": "archive"}))
    assert {(reply.status_code, site.keys.root in reply.text) for reply in replies} == {(403, False)}
    assert path.exists()


@pytest.mark.parametrize(
    "header", [{"Host": "other.example"}, {"Origin": "http://127.0.0.1:9"}, {"Origin": "null"}], ids=str
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_cookie(client, site, header):
    cookie = {"Cookie": f"ome={site.keys.cookie}"}
    assert client.post("workbench", headers=cookie).status_code == 200
    assert client.post("workbench", headers=cookie | header).status_code == 403


@pytest.mark.parametrize("name", PAGES)
def test_an_empty_page_says_what_to_do_under_a_strict_policy(client, name):
    reply = client.get(name)
    assert re.search(r'class="panel empty".*(<pre>ome |Paste one)', reply.text, re.DOTALL)
    assert reply.headers["content-security-policy"].startswith(
        "default-src 'none'; script-src 'self'; style-src 'self';"
    )


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("item?id=../config", 404, "There is no card"),
        ("item?id=a&family=poem", 400, "memory, topic or profile"),
        ("library?page=x", 400, "page: Input should be a valid integer"),
        ("library?project=gone", 404, "There is no scope"),
        ("overview?host=vim", 404, "There is no host"),
        ("v1/match", 404, "no such page"),
    ],
)
def test_a_wrong_address_gets_a_page_that_names_the_cause(client, address, status, said):
    reply = client.get(address)
    assert reply.status_code == status
    assert said in words(reply)


def test_a_large_body_and_a_port_in_use_are_refused(client, ome):
    assert client.post("workbench", data={"prompt": "x" * (1 << 20)}).status_code == 413
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in ome.error("ui", "--no-open", "--port", taken.getsockname()[1])


def test_card_text_stays_text_in_every_view(client, library, propose, ome, hook):
    said = {"title": MARKUP, "summary": MARKUP, "rule": MARKUP}
    library.add("refunds", "refund webhook", MARKUP, **said)
    propose("other", "refund webhook", MARKUP, **said)
    memory = ome("memory", "add", MARKUP)["record"]["id"]
    hook.context("fix the refund webhook")
    ome("feedback", "refunds", "wrong", "--note", MARKUP)
    addresses = ["overview", "review", "library", "governance", "item?id=refunds", "edit?id=refunds"]
    replies = [client.get(address) for address in (*addresses, f"item?family=memory&id={memory}", f"item?id={MARKUP}")]
    replies.append(client.post("workbench", data={"prompt": f"refund webhook {MARKUP}", "find": MARKUP}))
    for reply in replies:
        assert MARKUP in unescape(reply.text), reply.url
        assert "<i>" not in reply.text, reply.url


def test_chinese_text_is_marked_as_chinese(client, library):
    library.add("refunds", "退款回调", title="退款回调要幂等")
    assert '<h1 lang="zh-Hans">退款回调要幂等' in client.get("item?id=refunds").text


def test_the_overview_gives_rates_with_their_denominators_by_host_and_project(client, library, repository, hook, ome):
    library.add("refunds", "refund webhook", origin={"projectKey": "github.com/acme/shop"})
    hook.context("fix the refund webhook", cwd=str(repository()[0]))
    hook.context("fix the refund webhook")
    hook.context("good morning", provider="claude")
    ome("feedback", "refunds", "helpful")
    said = words(client.get("overview"))
    assert "Abstained 33% of 3 prompts" in said
    assert "Helpful 100% of 1 rated recall In other repositories 50% of 2 traced recalls" in said
    for query, abstained in {
        "host=claude": "100% of 1",
        "of=global": "50% of 2",
        "of=github.com/acme/shop": "0% of 1",
    }.items():
        assert f"Abstained {abstained} prompt" in words(client.get(f"overview?{query}"))


@pytest.mark.parametrize(("most", "top"), [(0, 2), (7, 8), (92, 100), (1001, 1200)])
def test_a_chart_ends_at_a_round_number_above_its_data(most, top):
    assert chart([{"shown": 0}, {"shown": most}], "shown").top == top


def test_saving_an_untouched_form_writes_nothing(client, library):
    path = library.add("refunds", "refund webhook", title="Two\nlines", recall={"examples": ["one\ntwo"]})
    before = path.read_bytes()
    assert "Nothing was changed" in words(client.post("edit?id=refunds", data=form_of(client.get("edit?id=refunds"))))
    assert path.read_bytes() == before


def test_editing_a_list_keeps_the_labels_and_line_breaks_of_its_other_entries(client, library, ome):
    library.add("refunds", "refund webhook", recall={"aliases": {"zh": ["退款回调"]}, "examples": ["one\ntwo"]})
    form = form_of(client.get("edit?id=refunds"))
    client.post("edit?id=refunds", data=form | {name: f"{form[name]}\r\n\r\n new " for name in ("aliases", "examples")})
    card = ome("experience", "show", "refunds")["card"]
    assert (card["aliases"], card["examples"]) == ({"zh": ["退款回调"], "related": ["new"]}, ["one\ntwo", "new"])


@pytest.mark.parametrize("fault", ["blank summary", "file deleted"])
def test_a_refused_save_returns_what_was_typed(client, library, fault):
    path = library.add("refunds", "refund webhook")
    form = form_of(client.get("edit?id=refunds")) | {"rule": "My long rule."}
    if fault == "file deleted":
        path.unlink()
    else:
        form["summary"] = ""
    reply = client.post("edit?id=refunds", data=form)
    assert "Not saved." in words(reply)
    assert form_of(reply) == form


@pytest.mark.parametrize("family", ["card", "memory", "topic", "profile"])
def test_each_family_is_edited_archived_and_restored(client, library, ome, family):
    library.add("refunds", "refund webhook")
    added = {"memory": ["add", "Old."], "topic": ["add", "Ledger", "--summary", "Old."], "profile": ["set", "Old."]}
    name = ome(family, *added[family])["record"]["id"] if family in added else "refunds"
    address = f"?family={family}&id={name}&scope=global"
    form = form_of(client.get(f"edit{address}")) | {"text" if family in added else "rule": "Quite new."}
    assert "Quite new." in words(client.post(f"edit{address}", data=form))
    for action, status in {"archive": "archived", "restore": "active"}.items():
        client.post(f"item{address}", data={"action": action})
        assert f"id={name}" in client.get(f"library?family={family}&status={status}").text


def test_the_workbench_recalls_in_the_chosen_project(client, library, repository, ome):
    library.add("ledger", "ledger entry")
    root, shelf = repository()
    shelf.add("refunds", "refund webhook")
    ome("index", "--cwd", root)
    project, prompt = "project:github.com/acme/shop", {"prompt": "fix the refund webhook"}
    assert f'<option value="{project}"' in client.get("workbench").text
    assert "(refunds)" not in client.post("workbench", data=prompt).text
    assert "(refunds)" in client.post("workbench", data=prompt | {"project": project}).text
