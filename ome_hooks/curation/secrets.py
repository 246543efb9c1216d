"""Finding credentials in text, so that none is stored and later put before a model."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module

from ome_hooks.errors import OmeError

REDACTED = "[redacted]"

# Of detect-secrets' plugins, those that know a vendor's key by its shape. The others flag commit ids and plain words.
_VENDORS = (
    "aws azure_storage_key discord github_token gitlab_token mailchimp pypi_token sendgrid slack square_oauth "
    "telegram_token"
)
_SHAPES = (
    r"(?<![A-Za-z0-9_-])(?:sk-|[sr]k_(?:live|test)_|whsec_|github_pat_|gh[pousr]_|npm_|hf_|xox[a-z]-|AIza)"
    r"(?=[\w-]{0,200}\d)(?=[\w-]{0,200}[A-Za-z0-9]{16})[\w-]+",
    r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*",
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s|\\n)*+[\w+/=:,\\\s-]{20,}",
)
_NAME = (
    r"(?:api|access|secret|private|auth|signing)[ _-]?key|_key(?==[\"']?[a-z0-9]{20})"
    r"|secret|token|passw(?:or)?d|passphrase|密码|密钥|令牌"
)
_VALUE = r"(?P<value>[!#-&(-+\--:<-_a-~]{8,})"
_ASSIGNED = rf"(?i:(?P<name>{_NAME}))[\"']?(?P<sign> {{0,4}}[:=：是为] {{0,4}}| is )(?P<quote>[\"']?){_VALUE}"
_PASSED = rf"(?:\b(?:Bearer|Authorization: Basic) |--(?:password|token|api-key) )[\"']?{_VALUE}"
_IN_URL = r"://(?:[^\s/:@]*:(?P<password>[^\s/@]+)|(?P<token>[\w-]{20,}))@"
_STAND_IN = (
    r"(?i)^[$<{%\[/~]|[(\[]|\.\.\.|\*\*\*|xxxx|://|(?<![a-z0-9])(?:your|example|placeholder|change.?me|redacted)"
    r"|^(?:pass(?:word)?|pwd|secret|token|postgres|root|guest)$|^[a-z_]\w*(?:\.[a-z_]+)+$"
    r"|^(?-i:[A-Z][A-Z0-9]*(?:_[A-Z]+)+)$|^[a-z]+\d*-[a-z]+ed\.?$"
)


def refuse_secrets(fields: Mapping[str, object]) -> None:
    """Raise if any text, however deeply nested, holds a secret. The error names the field and never the secret."""
    for field, text in _texts(fields, ""):
        if next(_secrets(text), None):
            raise OmeError(
                f"The field {redact(field)} holds what looks like a secret, so nothing was saved. "
                "Put a placeholder such as $API_KEY or <token> in its place.",
                "secret",
                {"field": redact(field)},
            )


def redact(text: str) -> str:
    pieces, kept_from = [], 0
    for start, end in sorted(_secrets(text)):
        if start >= kept_from:
            pieces += [text[kept_from:start], REDACTED]
        kept_from = max(kept_from, end)
    return "".join(pieces) + text[kept_from:]


def _texts(value: object, field: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            yield field or str(key), str(key)
            yield from _texts(inner, f"{field}.{key}".removeprefix("."))
    elif isinstance(value, list | tuple):
        for number, inner in enumerate(value):
            yield from _texts(inner, f"{field}.{number}")


def _secrets(text: str) -> Iterator[tuple[int, int]]:
    """Where each secret starts and ends."""
    for shape in _shapes():
        yield from (found.span() for found in shape.finditer(text))
    for found in re.finditer(_ASSIGNED, text):
        # In prose and code, `token: refreshed` is ordinary. A shell variable or a quoted password is a value.
        name, value = found["name"], found["value"]
        literal = (name.isupper() and found["sign"] == "=") or (found["quote"] and "pass" in name.lower())
        if (literal or _looks_random(value)) and not re.search(_STAND_IN, value):
            yield found.span("value")
    for found in re.finditer(_PASSED, text):
        if _looks_random(found["value"]) and not re.search(_STAND_IN, found["value"]):
            yield found.span("value")
    for found in re.finditer(_IN_URL, text):
        part = "password" if found["password"] else "token"
        if not re.search(_STAND_IN, found[part]):
            yield found.span(part)


def _looks_random(value: str) -> bool:
    has_digits = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return has_digits or (len(value) >= 24 and value.isalpha() and sum(map(str.isupper, value)) >= 8)


@cache
def _shapes() -> list[re.Pattern[str]]:
    plugins = [import_module(f"detect_secrets.plugins.{name}") for name in _VENDORS.split()]
    detectors = [found for plugin in plugins for found in vars(plugin).values() if isinstance(found, type)]
    lists = [found for detector in detectors if isinstance(found := getattr(detector, "denylist", None), list | tuple)]
    return [re.compile(shape, re.ASCII) for shape in _SHAPES] + [shape for shapes in lists for shape in shapes]
