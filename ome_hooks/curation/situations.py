"""Whether a `use_when` entry names one future situation. Without a parser, only the clear cases are faulted."""

import regex

from ome_hooks import text

_SAYS_WHEN = regex.compile(
    r"\b(?:when|whenever|while|before|after|during|if|once|upon|about to)\b|^\W*(?!\w*thing|string)\w{2,}ing\b"
    r"|(?<![超小临实及同定耗延计])时(?![间区长钟序效])|[前后]\W*$|之[前后]|期间|^(?:当(?!前)|如果|遇到|准备)",
    regex.IGNORECASE,
)
_HAPPENS = regex.compile(
    r"\b(?:fail|crash|hang|break|leak|stall|stuck|slow|grow|miss|wrong|want|ask|need|is|are|\w{2,}ed\b|\w{2,}ing\b)"
    r"|失败|报错|超时|卡住|崩溃|出现|偶尔|变慢|丢失|要求|需要|不",
    regex.IGNORECASE,
)
_SUMMARY_LABEL = regex.compile(r"(?i)^\W*(?:summary|note|rule|lesson|tl;?dr|摘要|总结|规则|结论|注意)\s*[:：]")
_PRESCRIBES = regex.compile(
    r"(?i)^(?:always|never|do not|don't|avoid|prefer|ensure|make sure)\b"
    r"|(?<!\b(?:that|which)\b.{0,40})\b(?:must|should|guarantees?|ensures)\b"
    r"|必须|应该|应当|一律|禁止|务必|不要|(?<!^用.{0,40})(?:保证|确保)"
)
_ONLY_A_TOPIC = regex.compile(
    r"(?i)^(?:important|general|useful|all about|about)\b|\b(?:info|information|notes|tips|stuff|practices)\W*$"
    r"|^(?:重要|关于|有关)|(?:信息|事项|知识|经验|相关|须知)\W*$"
)
_LONGEST_BARE_TOPIC = 3  # words

_OR = regex.compile(
    r"(?<!\bwhether )\b(?:or|as well as)\b(?! (?:not|more|less|later|newer|older)\b)|或者?|以及", regex.I
)
_LIST = regex.compile(r"[、，,]")
_NEW_CLAUSE = regex.compile(r"(?i)(?:when|whenever|while|before|after|if|the|an?)\b|[当在]")
_VERB = (
    r"\w{2,}ing|修改|编写|新增|新建|下线|更换|升级|添加|删除|创建"
    r"|更新|发送|发布|部署|提交|调试|排查|处理|配置|设计|迁移|运行|[改写加删]"
)
_STARTS_WITH_VERB = regex.compile(rf"(?:{_VERB})(?![a-z])")
_ENDS_WITH_VERB = regex.compile(rf"(?:{_VERB})$")
_ENDS_WHOLE = regex.compile(r"(?:\b[a-z]+[^isu\W]s|时|时候)$")  # a plural or a finished clause modifies nothing
_AFTER_THE_NOUN = regex.compile(r"\b(?:in|on|at|for|to|of|with|from)\b|的?时候?\W*$")
_LONGEST_CHINESE_NOUN = 3


def says_when(situation: str) -> bool:
    return bool(_SAYS_WHEN.search(situation))


def is_summary(situation: str) -> bool:
    return bool(_SUMMARY_LABEL.match(situation) or (_PRESCRIBES.search(situation) and not says_when(situation)))


def is_bare_topic(situation: str) -> bool:
    """`重要的 webhook 信息` or `browser validation`: a subject, with no task or symptom."""
    if says_when(situation):
        return False
    if _STARTS_WITH_VERB.match(situation) or _HAPPENS.search(situation):
        return False
    return length(situation) <= _LONGEST_BARE_TOPIC * (2 if _ONLY_A_TOPIC.search(situation) else 1)


def joins_several(situation: str) -> bool:
    """`refund or payment webhooks` is one area, since both words share a noun. `webhooks or invoices` is two."""
    parts = [part.strip() for part in _OR.split(situation)]
    if len(parts) != 2:
        return len(parts) > 2
    before, after = parts
    if _LIST.search(before) or _NEW_CLAUSE.match(after):
        return True
    if _STARTS_WITH_VERB.match(after):
        return not _ENDS_WITH_VERB.search(before)  # `adding or dropping a column` shares its object
    return bool(_ENDS_WHOLE.search(before)) or length(_AFTER_THE_NOUN.split(after)[0]) <= _LONGEST_CHINESE_NOUN / 2


def length(phrase: str) -> float:
    """In words, at two Chinese characters to the word."""
    return sum(0.5 if text.is_chinese(unit) else 1 for unit in text.units(phrase) if unit not in text.BREAKS)
