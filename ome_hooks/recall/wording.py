"""Finding phrases in a prompt, and telling which stretches of it the writer rules out."""

from __future__ import annotations

from ome_hooks import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

#: Of a longer prompt, this many UTF-8 bytes are read from each end: the task stands before or after a paste.
END_BYTES = 5000
_CLAUSE_ENDS = (*text.BREAKS, "but", "just", "但", "而", "只")
_NEARLY_ALL = 0.7
_LONGEST_EXCLUSION, _LONGEST_ITEM = 14, 5  # units
_LONGEST_TAIL = 2  # "X is fine for now" rules X out; "X is fine until the table grows" is a symptom


class Wording:
    def __init__(self, prompt: str, cues: dict[str, str]) -> None:
        self.text = bounded(prompt)
        self.tokens = text.tokens(self.text)
        self.units = list(map(text.unit, self.tokens))
        self.flat = text.flat(self.units)
        #: The positions of the units in "don't touch THE MIGRATION" or "导出 先不管".
        self.excluded = set(self._ruled_out(cues))

    def part(self, start: int, end: int) -> Wording:
        """These units alone. What the whole rules out stays ruled out."""
        part = object.__new__(Wording)
        part.text, part.tokens, part.units = self.text, self.tokens[start:end], self.units[start:end]
        part.flat = text.flat(part.units)
        part.excluded = {at - start for at in self.excluded if start <= at < end}
        return part

    def occurrences(self, phrases: str) -> Iterator[tuple[int, int]]:
        """The start and end, in units, of each use of any of the flat phrases, which are joined by `|`."""
        flat = self.flat
        for phrase in filter(flat.__contains__, phrases.split("|") if phrases else ()):
            offset = flat.find(phrase)
            start = flat.count(" ", 0, offset)
            while offset >= 0:
                yield start, start + phrase.count(" ") - 1
                previous, offset = offset, flat.find(phrase, offset + 1)
                start += flat.count(" ", previous, offset)

    def affirms(self, phrases: str) -> bool:
        return any(start not in self.excluded for start, _ in self.occurrences(phrases))

    def amounts_to(self, phrase: str) -> bool:
        """Whether the prompt is this phrase and little else."""
        return len(phrase) >= _NEARLY_ALL * len(self.flat) and phrase in self.flat

    def sentences_with(self, phrases: str, even_excluded: bool = False) -> set[int]:
        """The sentences that hold one of the phrases, each known by the position where it starts."""
        found: set[int] = set()
        for start, _ in self.occurrences(phrases):
            if even_excluded or start not in self.excluded:
                while start and self.units[start - 1] != text.SENTENCE_END:
                    start -= 1
                found.add(start)
        return found

    def _ruled_out(self, cues: dict[str, str]) -> Iterator[int]:
        units, comma = self.units, (text.LIST_COMMA,)
        harmless = {at for start, end in self.occurrences(cues["excludes_nothing"]) for at in range(start, end)}
        for start, end in self.occurrences(cues["excludes_after"]):
            # 是不是 and 要不要 ask a question; they rule nothing out.
            asks = start and units[start - 1 : start + 1] == [units[min(start + 1, end - 1)], "不"]
            if not asks and start not in harmless:
                yield from self._list(end, 1, cues["opens_a_task"], comma)
                # Without a comma before it, `or` may be that of "don't use A, use B or C".
                listed = self._list(end, 1, cues["opens_a_task"], (",",))
                yield from listed if any(units[at] in ("or", "nor") and at - 1 not in listed for at in listed) else ()
        for start, end in self.occurrences(cues["excludes_before"]):
            clause = self._list(start - 1, -1, cues["opens_a_task"], comma)
            is_order = clause and units[clause[-1]] == text.unit("leave") and units[end : end + 1] == ["and"]
            if is_order or len(list(self._rest_of_clause(end, 1))) <= _LONGEST_TAIL:
                yield from clause
        for start, end in self.occurrences(cues["excludes_below"]):
            if not start or units[start - 1] == text.SENTENCE_END:
                has_colon = self.tokens[end : end + 1] == [":"]
                yield from self._list(end + 1, 1, cues["opens_a_task"], (",", *comma)) if has_colon else ()
                yield from self._bullets(end + has_colon)

    def _list(self, first: int, step: int, verbs: str, commas: tuple[str, ...]) -> list[int]:
        """The rest of a clause, and the short items that these commas join to it."""
        found = list(self._rest_of_clause(first, step))
        while found and 0 <= (comma := found[-1] + step) < len(self.units) and self.tokens[comma] in commas:
            item = list(self._rest_of_clause(comma + step, step))
            if not 0 < len(item) <= _LONGEST_ITEM or f" {self.units[min(item)]} " in verbs:
                break
            found += item
        return found

    def _bullets(self, first: int) -> range:
        """The list that starts at this line's end, with or without blank lines, until one of another depth."""

        def depth_after(at: int) -> int:
            return max(map(text.bullet_depth, self.tokens[at : at + 2]), default=0)

        at, units = first, self.units
        if units[first : first + 1] == [text.SENTENCE_END] and (depth := depth_after(first)):
            while at < len(units) and (units[at] != text.SENTENCE_END or depth_after(at) == depth):
                at += 1
        return range(first, at)

    def _rest_of_clause(self, first: int, step: int) -> Iterator[int]:
        # "don't touch A and B" rules out both; "fix A and leave B alone" only B.
        ends = _CLAUSE_ENDS if step > 0 else (*_CLAUSE_ENDS, "and", "then", "并")
        for at in range(first, first + step * _LONGEST_EXCLUSION, step):
            if not 0 <= at < len(self.units) or self.units[at] in ends:
                return
            yield at


def bounded(prompt: str) -> str:
    head = prompt[: 2 * END_BYTES + 1].encode(errors="replace")
    if len(head) <= 2 * END_BYTES:
        return head.decode()
    tail = prompt[-END_BYTES:].encode(errors="replace")
    return f"{head[:END_BYTES].decode(errors='ignore')}\n{tail[-END_BYTES:].decode(errors='ignore')}"


def named_files(prompt: str) -> list[str]:
    """The paths and file names in a prompt."""
    import re

    pattern = r"(?<![\w./:@-])(?:[\w.~-]*/[\w./-]*\w|[\w-]*(?:\.[\w-]+)*\.[A-Za-z]\w{1,5}\b(?!\())"
    return list(dict.fromkeys(re.findall(pattern, prompt.replace("\\", "/"), re.ASCII)))[:50]
