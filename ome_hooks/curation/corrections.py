"""Telling a correction from any other message, in English and Chinese."""

import regex

from ome_hooks.context.frame import without_frames

#: Of a longer message, this many characters are read from each end: people write before or after a paste.
_END = 1500
_SHORT = 400

# These address the agent's conduct, wherever in a conversation they stand.
_OUTRIGHT_ENGLISH = r"""
    i(?:'ve|\ have)?\ (?:already\ |just\ )?(?:told\ you|asked\ you|said) | (?:as|like)\ i\ said
  | how\ many\ times\ (?:do|have|must)\ i
  | from\ now\ on | going\ forward
  | (?:next\ time|in\ (?:the\ )?future)(?=,|\ (?:please|always|never|don'?t|use|ask|run))
  | you\ (?:forgot|missed|broke|ignored|skipped|keep|shouldn'?t|should\ (?:not|never|have|always)|must\ (?:not|never))
  | you(?:\ were|'re|\ are)(?:\ not|n'?t)?\ supposed\ to | you\ (?:didn'?t|did\ not|haven'?t|still)
  | why\ (?:did|would|are)(?:n'?t)?\ you
  | (?:not\ what\ i|i\ (?:didn'?t|did\ not|never))\ (?:ask|want|mean|say|said|tell|told)\w*
"""
_OUTRIGHT_CHINESE = r"""
    我(?:已经|都|之前|刚才|不是)?(?:跟你|和你)?(?:说过|说了|讲过) | 说[了过](?:多少|几|很多)[次遍]
  | 我?没(?:有)?[让叫]你 | 谁让你
  | (?<=^|\W|你)(?:以后|下次|今后)[^。\n]{0,10}?(?:都|请|要|别|不要|不许|记得|一律|必须|先)
  | 你(?:怎么)?又 | 你(?:忘|漏|搞错|弄错|理解错|不应该|不该)
  | 你(?:为什么|为啥|怎么)(?:要|把|不|没) | 不是我(?:想)?要的 | 不是让你 | 记住(?=[，,：:！!。了])
"""
# In a conversation's first message these only set the task's terms. Later they answer what the agent did.
_OPENING = r"""
    no+(?:pe)?(?=\ ?[,.!，。]|\ (?:use|don'?t|not|we|i)\b)(?![,.!]\ (?:thanks|thank\ you|that'?s\ (?:all|fine|it)))
  | wrong(?=[,.!:]|\ (?:file|branch|folder|directory|place)) | stop(?=[,.!]|\ \w+ing) | (?:actually|wait)(?=,)
  | (?:please\ )?(?:don'?t(?!\ (?:worry|know|mind|care|understand))|do\ not|never(?!\ mind)|always)(?=\ )
  | (?:undo|revert)\ (?:that|this|it|your) | we\ (?:don'?t|do\ not|never|always|only)\ (?!know|have|need)
"""
_REPLYING_ENGLISH = r"""
    (?:that|this|it)(?:'?s|\ is)\ (?:still\ )?(?:wrong|incorrect|not\ (?:right|correct|how))
  | (?<=\buse\ [^.\n]{1,40})(?:instead(?:\ of)?|rather\ than|not(?<=,\ not))
"""
_REPLYING_CHINESE = r"""
    (?<![对要])不对(?![齐称外应等接劲]) | (?<![出报])错了 | 不是这样 | (?<!要)不要(?!紧)
  | 不许 | 不准(?!确) | 不应该 | 不能直接
  | (?<![区类级识特分告性个差])别(?:再|用|动|改|碰|加|删|写|直接|把|乱|在)
  | 而不是 | 改回 | 应该用 | 一律
"""
_FLAGS = regex.VERBOSE | regex.IGNORECASE
_OUTRIGHT = regex.compile(rf"\b(?:{_OUTRIGHT_ENGLISH})\b|{_OUTRIGHT_CHINESE}", _FLAGS)
_ANY = regex.compile(
    rf"\b(?:{_OUTRIGHT_ENGLISH}|{_REPLYING_ENGLISH})\b|(?<=^\W{{0,3}}|[.!?,;]\ |\n|\b(?:ok|okay|also|ok\ but|,\ but)\ )\b(?:{_OPENING})"
    rf"|{_OUTRIGHT_CHINESE}|{_REPLYING_CHINESE}",
    _FLAGS,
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
    if not cues.search(own):
        return None
    return own if len(own) <= _SHORT else "\n".join(filter(cues.search, own.splitlines())) or None


def opening(message: str) -> str:
    """The start of a message, never ending within a word, where half a secret would go unrecognised."""
    return message if len(message) <= _END else regex.sub(r"(?r)[!-~]+\Z", "", message[:_END], count=1)


def subject(said: str) -> str:
    """What a correction is about: its words without the cues."""
    return _ANY.sub(" ", said)
