"""How much a phrase says, by the rarity of its words in the language."""

from ome_hooks import text
from ome_hooks.recall.language import Language

#: A word of lower rarity, such as `fix`, is in any request to a coding agent.
GENERIC = 0.2
#: A word of lower rarity, such as `commit`, names an area and needs a second word to name a lesson.
EVERYDAY = 0.5


def rarities(phrase: str, language: Language) -> dict[str, float]:
    """The phrase's words that say anything, in order."""
    units = text.units(phrase)
    language.fetch(units)
    return {word: rarity for word in language.words(units) if (rarity := language.rarity(word))}


def is_generic(term: str, language: Language) -> bool:
    """Whether the term would be found in prompts about anything."""
    rarest = max(rarities(term, language).values(), default=0)
    count = len(language.words(text.phrase(term).split()))
    # Three common words in a row, such as `too many requests`, are a name.
    return rarest < EVERYDAY if count == 1 else rarest < GENERIC if count == 2 else not rarest
