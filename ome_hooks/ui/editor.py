"""The one form for editing. A save that is refused comes back with all that was typed."""

from contextlib import suppress
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Depends, Response

from ome_hooks.api import revising
from ome_hooks.errors import OmeError
from ome_hooks.library.history import fingerprint
from ome_hooks.ui.admission import status_of
from ome_hooks.ui.visit import Notice, Submitted, Visit, Visiting

router = APIRouter()
#: Before a field's name, this names the fingerprint of the text that the field began with.
_WAS = "was."


class Field(NamedTuple):
    text: str
    was: str
    #: What someone else has saved in it meanwhile, and whether it was changed here too.
    theirs: str | None = None
    contested: bool = False


async def _address(id: str, family: str = "card", scope: str = "global", review: str = "") -> dict[str, str]:
    """`review` is the key of the item in review to go back to."""
    return {"family": family, "id": id, "scope": scope, "review": review}


Address = Annotated[dict[str, str], Depends(_address)]


@router.get("/edit")
def edit(visit: Visiting, address: Address) -> Response:
    stored = revising.read(visit.workspace, address["family"], address["id"], address["scope"])
    fields = {name: Field(text, fingerprint(text)) for name, text in stored["fields"].items()}
    return visit.page("edit", address=address, fields=fields, digest=stored["digest"], conflict=False)


@router.post("/edit")
def save(visit: Visiting, address: Address, form: Submitted) -> Response:
    typed = {name: Field(text, form[_WAS + name]) for name, text in form.items() if _WAS + name in form}
    changed = {name: field.text for name, field in typed.items() if fingerprint(field.text) != field.was}
    family, item_id, scope, digest = address["family"], address["id"], address["scope"], form.get("digest", "")
    try:
        revising.save(visit.workspace, family, item_id, scope, changed, digest)
    except OmeError as error:
        return _refused(visit, address, typed, digest, error)
    except OSError as error:
        return _refused(visit, address, typed, digest, OmeError(str(error), "io_error"))
    notices = [Notice("Saved." if changed else "Nothing was changed.")]
    if address["review"]:
        return visit.redirect(notices, "review", key=address["review"])
    return visit.redirect(notices, "item", **address)


def _refused(visit: Visit, address: dict[str, str], typed: dict[str, Field], digest: str, error: OmeError) -> Response:
    if error.code == "conflict":
        with suppress(OmeError, OSError):
            stored = revising.read(visit.fresh_workspace(), address["family"], address["id"], address["scope"])
            fields = typed | {name: _beside(typed.get(name), text) for name, text in stored["fields"].items()}
            return visit.page("edit", 409, address=address, fields=fields, digest=stored["digest"], conflict=True)
    visit.notices.append(Notice(f"Not saved. {error}", "bad"))
    return visit.page("edit", status_of(error), address=address, fields=typed, digest=digest, conflict=False)


def _beside(typed: Field | None, stored: str) -> Field:
    """A field that was left alone here takes the stored text, so that saving again undoes nobody's change."""
    now = fingerprint(stored)
    if not typed:
        return Field(stored, now)
    edited, overtaken = fingerprint(typed.text) != typed.was, now != typed.was
    return Field(typed.text if edited else stored, now, stored if overtaken else None, edited and overtaken)
