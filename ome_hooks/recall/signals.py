"""Which signals and intent modes a prompt raises. Each is worked out only when a card asks for it."""

from __future__ import annotations

from ome_hooks.recall.wording import Wording

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    #: A signal of `signal_file.Signal`, with its phrases in flat form.
    Signal = dict[str, Any]


class Signals:
    def __init__(self, wording: Wording, known: dict[str, Signal], modes: dict[str, str]) -> None:
        self.known = known
        self._wording = wording
        self._modes = modes
        self._sentences: dict[str, set[int]] = {}

    def raised(self, name: str) -> bool:
        """A negative signal cancels its targets, unless another sentence raises the target on its own."""
        if name not in self.known or not (sentences := self._raising(name)):
            return False
        for other, signal in self.known.items():
            if name in signal["targets"]:
                sentences = sentences - self._raising(other)
        return bool(sentences)

    def has_mode(self, mode: str) -> bool:
        return self.raised("explicit_execute") if mode == "execute" else self._wording.affirms(self._modes[mode])

    def _raising(self, name: str) -> set[int]:
        if name not in self._sentences:
            signal, find = self.known[name], self._wording.sentences_with
            sentences: set[int] = set()
            for first, *others in signal["when"]:
                together = find(first, signal["polarity"] == "negative")
                for phrases in others:
                    together = together and together & find(phrases, signal["polarity"] == "negative")
                sentences |= together
            self._sentences[name] = sentences and sentences - find(signal["unless"], True)
        return self._sentences[name]
