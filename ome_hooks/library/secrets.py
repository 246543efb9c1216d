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
#: Loading them takes longer than the rest of a command, so it waits for text that could hold a vendor's key: a long
#: run that is random, unlike `add-retry-to-webhook` and the time in a run's id.
_KEY_LIKE = r"[A-Za-z0-9]{20}|xox.-|(?<![\w+/-])(?=[\w+/-]{20})[\w+/-]*?(?<!\d)[A-Z]"
_SHAPES = (
    r"(?<![A-Za-z0-9_-])(?:sk-|[sr]k_(?:live|test)_|whsec_|github_pat_|gh[pousr]_|npm_|hf_|xox[a-z]-|AIza)"
    r"(?=[\w-]{0,200}\d)(?=[\w-]{0,200}[A-Za-z0-9]{16})[\w-]+",
    r"(?<![\w-])ome_(?=[\w-]{0,42}[A-Z])[\w-]{43}(?![\w-])",
    r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*",
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s|\\n)*+[\w+/=:,\\\s-]{20,}",
)
_NAME = (
    r"(?:api|access|secret|private|auth|signing)[ _-]?key|_key(?==[\"']?[a-z0-9]{20})"
    r"|secret|token|passw(?:or)?d|passphrase|密码|口令|密钥|令牌|(?<![a-z])pwd(?!\W{1,4}[\w.-]{0,40}/)|(?-i:_PASS|SSHPASS|CLI_AUTH)"
)
_VALUE = r"(?P<value>[!#-&(-+\--:<-_a-~]{8,})"
#: After a bare space only a scrambled word is a value: `密码 Argon2id` names a method.
_SCRAMBLED = r"(?=[!-~]{0,64}?[a-z])(?=[!-~]{0,64}?[A-Z])(?=[A-Za-z]{0,16}\d{1,8}[A-Za-z]{1,16}\d)"
_SCRAMBLED += r"(?![A-Za-z]{3,16}(?:32|64|128|256|384|512))"  # `Secp256k1`
_SIGN = rf" {{0,4}}[:=：是为] {{0,4}}| is | {_SCRAMBLED}"
_ASSIGNED = rf"(?i:(?P<name>{_NAME}))[\"']?(?P<sign>{_SIGN})(?P<quote>[\"']?){_VALUE}"
_LONG_OPTION = r"--(?:[a-z]{1,12}-)?(?:password|passphrase|token|api-key)"
_COOKIE = r"\bCookie: [\w.-]{1,40}=(?=[!-:<-~]{16})"  # a shorter one is a preference
_PASSED = rf"(?:\bBearer |\bAuthorization: Basic |{_COOKIE}|{_LONG_OPTION} )[\"']?{_VALUE}"
_IN_URL = r"://(?:[^\s/:@]*:(?P<password>[^\s/@]+)|(?P<token>[\w-]{20,}))@"
#: A short option means a password only to some programs: their names, and what stands just before the password.
_OPTIONS = {
    "curl|https?|xh": r"(?:-[A-Za-z]{0,6}[uU] ?|-a |--(?:user|proxy-user|auth)[ =])(?!\d+:\d+\b)[\"']?[^\s:]{0,64}:",
    r"mysql\w{0,8}|mariadb[\w-]{0,8}|7za?|(?:un)?rar": "-p",
    r"mongo\w{0,8}|(?:docker|podman|registry|az|oc|cf) login|cqlsh": "-p ?",
    "(?:redis|valkey)-(?:cli|benchmark|server)": "(?:-a|--pass|--requirepass) ",
    "sqlcmd|bcp|(?:un)?zip|ipmitool|mosquitto_[ps]ub": "-P ?",
    r"ldap\w{3,7}": "-w ?",
    "smbclient": r"-U ?[\"']?[^\s%]{1,64}%",
    "openssl": r"-pass\w{0,4} [\"']?pass:",
    "keytool|jarsigner": r"-\w{0,4}(?:store|key)pass ",
    "sqlplus": r"\w{1,64}/(?=[^\s/]{1,64}@)",
    "sshpass": r"(?<=sshpass )-p ?",
}
# A command ends with its line or its sentence, or where the shell starts another.
_ARGUMENTS = r"(?>\\\r?\n|\"[^\"\n]{0,200}\"|'[^'\n]{0,200}'|(?![.,] )[^\n|;&`，。；]){0,300}?"
_ARGUMENT = r"(?:(?P<quote>[\"'])(?P<quoted>[^\n]{1,128}?)(?P=quote)|(?P<bare>[!#-%(-:<-_a-{}~]{3,128}))"
#: What follows such an option when a sentence speaks of it, or when it is another program's: a word, or ports.
_NO_PASSWORD = r"[a-z]{1,8}[.,:)]?|-.*|\d{1,5}|[\d.]+(?::\d+)+(?:/\w+)?"
_STAND_IN = (
    r"(?i)^[$<{%\[/~]|[(\[]|\.\.\.|\*\*\*|xxxx|://|(?<![a-z0-9])(?:your|example|placeholder|change.?me|redacted)"
    r"|^(?:pass(?:w(?:or)?d)?|pwd|api.?key|secret|token|postgres|root|guest)$|^[a-z_]\w*(?:\.[a-z_]+)+$"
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
    for shape in _SHAPES:
        yield from (found.span() for found in re.finditer(shape, text, re.ASCII))
    if re.search(_KEY_LIKE, text, re.ASCII):
        yield from (found.span() for vendor in _vendors_keys() for found in vendor.finditer(text))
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
    yield from _in_commands(text)


def _in_commands(text: str) -> Iterator[tuple[int, int]]:
    for programs, option in _OPTIONS.items():
        if not re.search(programs, text):  # spares compiling the long pattern
            continue
        command = rf"(?<![\w-])(?:{programs})(?=\s)(?>{_ARGUMENTS}\s{option}){_ARGUMENT}"
        for found in re.finditer(command, text, re.ASCII):
            part = "quoted" if found["quote"] else "bare"
            start, end = found.span(part)
            may_be_prose = text[start - 1] == " " and not text.startswith((" ssh ", " scp ", " rsync "), end)
            plain = re.fullmatch(_NO_PASSWORD, found[part]) and (may_be_prose or ":" in found[part])
            if not plain and not re.search(_STAND_IN, found[part].rstrip(".,)")):
                yield start, end


def _looks_random(value: str) -> bool:
    has_digits = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return has_digits or (len(value) >= 24 and value.isalpha() and sum(map(str.isupper, value)) >= 8)


@cache
def _vendors_keys() -> list[re.Pattern[str]]:
    plugins = [import_module(f"detect_secrets.plugins.{name}") for name in _VENDORS.split()]
    detectors = [found for plugin in plugins for found in vars(plugin).values() if isinstance(found, type)]
    lists = [found for detector in detectors if isinstance(found := getattr(detector, "denylist", None), list | tuple)]
    return [shape for shapes in lists for shape in shapes]
