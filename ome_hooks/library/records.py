"""Memories, topics and profiles: Markdown files whose body is their text. Cold."""

import os
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from ome_hooks.errors import OmeError
from ome_hooks.library.card import Id, Level, Status
from ome_hooks.library.history import Version
from ome_hooks.model import Model

VERSION = 1
LONGEST_TEXT = {"memory": 8000, "topic": 125_000, "profile": 32_000}
_LONGEST_TOPIC_ID = 128

_Text = Annotated[str, StringConstraints(strip_whitespace=True)]


class Record(Model):
    family: str
    id: Id
    status: Status
    #: A topic has a title and a summary, and its text is its detail.
    title: _Text = Field("", max_length=512)
    summary: _Text = Field("", max_length=8000)
    confidence: Level | None = None
    text: str

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.family == "topic":
            if not (self.title and self.summary):
                raise ValueError("a topic needs a title and a summary")
            if not self.id.isascii() or len(self.id) > _LONGEST_TOPIC_ID:
                raise ValueError(f"a topic's id is at most {_LONGEST_TOPIC_ID} ASCII characters")
            self.text = self.text or self.summary
        if not self.text:
            raise ValueError("the text is blank")
        if len(self.text) > LONGEST_TEXT[self.family]:
            raise ValueError(f"the text of a {self.family} is at most {LONGEST_TEXT[self.family]:,} characters")
        return self


def header(family: str) -> dict[str, object]:
    """The keys that a new file starts with."""
    return {"schema": f"ome-{family}", "version": VERSION}


def check_format(version: Version, family: str) -> None:
    if version.fields.get("schema") != f"ome-{family}":
        raise OmeError(f"it lacks `schema: ome-{family}`")
    if version.fields.get("version", str(VERSION)) not in (str(VERSION), f"{VERSION}.0"):
        raise OmeError(f"its version is not {VERSION}; a newer ome may have written it")


def parse_record(version: Version, family: str, path: str) -> Record:
    """A file that leaves out its id or status takes them from its name and folder."""
    check_format(version, family)
    folder, name = os.path.split(path)
    implied = {"id": os.path.splitext(name)[0], "status": os.path.basename(folder)}
    text = version.body.rstrip().lstrip("\n")
    subject = f"it is not a valid {family}" + ("" if "id" in version.fields else " (its id is its file's name)")
    return Record.parse(implied | version.fields | {"family": family, "text": text}, subject)
