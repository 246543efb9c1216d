"""How much a phrase says, by the rarity of its words in the language."""

from ome_hooks import text
from ome_hooks.recall.evidence import NAME_MARKS
from ome_hooks.recall.language import GENERIC, SPECIFIC, Language


def rarities(phrase: str, language: Language) -> dict[str, float]:
    """The phrase's words that say anything, in order."""
    units = text.units(phrase)
    language.fetch(units)
    return {word: rarity for word in language.words(units) if (rarity := language.rarity(word))}


def is_generic(term: str, language: Language) -> bool:
    """Whether the term would be found in prompts about anything."""
    if term.startswith(NAME_MARKS):
        return False
    rarest = max(rarities(term, language).values(), default=0)
    count = len(language.words(text.phrase(term).split()))
    # Three common words in a row, such as `too many requests`, are a name.
    return rarest < SPECIFIC if count == 1 else rarest < GENERIC if count == 2 else not rarest
