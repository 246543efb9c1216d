"""Telling a correction from any other message, in English and Chinese."""

import regex

from ome_hooks.context.frame import without_frames

#: Of a longer message, this many characters are read from each end: people write before or after a paste.
_END = 1500
_SHORT = 400

# A cue starts with its own letters and looks back afterwards, since a leading look-behind is tried at every place.
# Outright cues address the agent's conduct, wherever in a conversation they stand.
_OUTRIGHT_ENGLISH = r"""
    i(?:'ve|\ have)?\ (?:already\ |just\ )?(?:told\ you|asked\ you|said) | (?:as|like)\ i\ said
  | i\ (?:didn'?t|did\ not|never)\ (?:ask|want|mean|say|said|tell|told)\w* | not\ what\ i\ (?:ask|want|mean|said)\w*
  | how\ many\ times\ (?:do|have|must)\ i | why\ (?:did|would|are)(?:n'?t)?\ you
  | (?:from\ now\ on|going\ forward|next\ time|in\ (?:the\ )?future)(?=,|\ (?:please|always|never|don'?t|use|ask|run))
  | you\ (?:forgot|missed|broke|ignored|skipped|keep|still|didn'?t|did\ not|haven'?t|shouldn'?t)
  | you\ (?:should|must)\ (?:not|never|have|always) | you(?:\ were|'re|\ are)(?:\ not|n'?t)?\ supposed\ to
"""
_OUTRIGHT_CHINESE = r"""
    我(?:已经|都|之前|刚才|不是)?(?:跟你|和你)?(?:说过|说了|讲过) | 说[了过](?:多少|几|很多)[次遍]
  | 没有?[让叫]你 | 谁让你 | 不是让你 | 不是我想?要的 | 记住(?=[，,：:！!。了])
  | (?:以后|下次|今后)(?<!\w(?<!你)..)[^。\n]{0,10}?(?:都|请|要|别|不要|不许|记得|一律|必须|先)
  | 你(?:怎么)?又 | 你(?:忘|漏|.{0,2}错了|不应该|不该) | 你(?:为什么|为啥|怎么)[要把不没]
"""
# In a conversation's first message the others only set the task's terms. Later they answer what the agent did.
_OPENS_A_CLAUSE = r"""
    no+(?:pe)?(?=\ ?[,.!，。]|\ (?:use|don'?t|not|we|i)\b)(?![,.!]\ (?:thanks|thank\ you|that'?s\ (?:all|fine|it)))
  | wrong(?=[,.!:]|\ (?:file|branch|folder|directory|place)) | stop(?=[,.!]|\ \w+ing) | (?:actually|wait)(?=,)
  | (?:please\ )?(?:don'?t(?!\ (?:worry|know|mind|care|understand))|do\ not|never(?!\ mind)|always)(?=\ )
  | (?:undo|revert)\ (?:that|this|it|your) | we\ (?:don'?t|do\ not|never|always|only)\ (?!know|have|need)
"""
_REPLYING_ENGLISH = r"""
    (?:that|this|it)(?:'?s|\ is)\ (?:still\ )?(?:wrong|incorrect|not\ (?:right|correct|how)) | from\ now\ on
  | (?:instead(?:\ of)?|rather\ than|not(?<=,\ not))(?<=\buse\ [^.\n]{1,50})
"""
_REPLYING_CHINESE = r"""
    不对(?<![对要]..)(?![齐称外应等接劲]) | 错了(?<![^\W搞弄你]..) | 不是这样 | 而不是 | 改回 | 应该用 | 一律
  | 不要(?<!要..)(?!紧) | 不许 | 不准(?!确) | 不应该 | 不能直接
  | 别(?<![区类级识特分告性个差].)(?:直接|[再用动改碰加删写把乱在])
"""
_FLAGS = regex.VERBOSE | regex.IGNORECASE
_OUTRIGHT = (regex.compile(rf"\m(?:{_OUTRIGHT_ENGLISH})\b", _FLAGS), regex.compile(_OUTRIGHT_CHINESE, regex.VERBOSE))
_ANY = (
    *_OUTRIGHT,
    regex.compile(rf"(?:^\W{{0,3}}(?:ok(?:ay)?\ )?|[.!?,;]\ |\n)(?:but\ |also\ )?\K(?:{_OPENS_A_CLAUSE})", _FLAGS),
    regex.compile(rf"\m(?:{_REPLYING_ENGLISH})\b", _FLAGS),
    regex.compile(_REPLYING_CHINESE, regex.VERBOSE),
)
_PASTED = regex.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|^(?:>|\t|[ ]{4})[^\n]*", regex.MULTILINE | regex.DOTALL)


def correction(message: str, opens_conversation: bool) -> str | None:
    """The message if it corrects the agent; of a long one, the lines that do. Pasted code and quotes do not count."""
    own = _PASTED.sub("", message) if "\n" in message or message.startswith(">") else message
    if len(own) > 2 * _END:
        # Only whole lines of the end are kept: a cut could part a secret from the name that gives it away.
        own = f"{opening(own)}\n" + own[-_END:].partition("\n")[2]
    own = without_frames(own).replace("’", "'").strip()
    cues = _OUTRIGHT if opens_conversation else _ANY
    pieces = [own] if len(own) <= _SHORT else own.splitlines()
    return "\n".join(piece for piece in pieces if any(cue.search(piece) for cue in cues)) or None


def opening(message: str) -> str:
    """The start of a message, never ending within a word, where half a secret would go unrecognised."""
    return message if len(message) <= _END else regex.sub(r"(?r)[!-~]+\Z", "", message[:_END], count=1)


def subject(said: str) -> str:
    """What a correction is about: its words without the cues."""
    for cue in _ANY:
        said = cue.sub(" ", said)
    return said
