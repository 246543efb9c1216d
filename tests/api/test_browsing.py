from pathlib import Path

import pytest

from ome_hooks.api import cards, records
from ome_hooks.api.browsing import PAGE_SIZE, Catalogue
from ome_hooks.workspace import Workspace


def titles(catalogue, *arguments, **filters):
    return [item["title"] for item in catalogue.search(Workspace(), *arguments, **filters)["items"]]


@pytest.mark.parametrize("query", ["refund", "retries", "退款 webhook", "data"])
def test_cards_come_in_the_order_of_the_search_command(library, query):
    library.add_examples()
    assert (
        titles(Catalogue(), query) == [card["title"] for card in cards.search(Workspace(), query)["experiences"]] != []
    )


def test_all_families_are_searched_and_counted(library):
    library.add("refunds", "ledger", status="archived")
    records.add(Workspace(), "memory", "The ledger is in Postgres.")
    records.add(Workspace(), "topic", "The ledger only grows.", title="Books", summary="Accounting.")
    records.add(Workspace(), "profile", "Works on the ledger.")
    found = Catalogue().search(Workspace(), "ledger", family="topic", status="active")
    assert [item["title"] for item in found["items"]] == ["Books"]
    assert found["families"] == {"card": 0, "memory": 1, "topic": 1, "profile": 1}


def test_a_page_past_the_end_is_the_last(library):
    for number in range(PAGE_SIZE + 1):
        library.add(f"card-{number:03}", "refund webhook")
    assert titles(Catalogue(), page=9) == [f"card {PAGE_SIZE:03}"]


def test_a_hand_edit_shows_at_once_even_in_an_index_that_was_built_anew(library):
    catalogue = Catalogue()
    library.add("refunds", "refund webhook", title="Old")
    assert titles(catalogue) == ["Old"]
    library.add("refunds", "refund webhook", title="Newer")
    Path(Workspace().cache.path_for(str(library.root / "experiences" / "active"), ".db")).unlink()
    assert titles(catalogue) == ["Newer"]
