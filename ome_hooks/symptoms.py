"""Which lines of a command's output report an error. This runs after every shell call, so most leave at once."""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_END_CHARS, _LONGEST_LINE, _MOST_LINES, _LONGEST_COMMAND = 32_000, 400, 12, 8000
#: Where the host says that a command failed, its last lines count whatever their shape.
_LAST_LINES = 3
_IN_ANY_CASE = (
    *("error:", "error[", "error]", "error (", "error ts", "error at ", "error in ", "error while ", "error when "),
    *("npm error", "exception:", "exception in ", "caused by:", "fatal:", "panic:", "panicked at", "failed:"),
    *("failed to ", "failed with ", "failure:", "cannot ", "can't ", "could not ", "couldn't ", "unable to "),
    *("no such file", "not found", "permission denied", "access denied", "connection refused", "connection reset"),
    *("timed out", "segmentation fault", "out of memory", "[rejected]", "undefined reference", "unhandled "),
    *("already in use", "no space left", "too many open files", "operation not permitted", "read-only file system"),
    *("错误:", "错误：", "异常:", "异常：", "失败", "无法", "找不到"),
)
_IN_CAPITALS = ("ERROR", "ERR!", "ERR_", "FATAL", "FAIL", "CONFLICT (", "ECONN", "EADDR", "ENOENT", "EACCES")
#: A test that passes may well have an error in its name.
_PASSING = ("PASS", "✓", "✔", "... ok")

#: Programs that print what files say.
_READERS = frozenset(
    "cat bat head tail less more nl tac sed awk grep egrep fgrep rg ag jq yq diff strings zcat zgrep "  # noqa: SIM905
    "get-content gc select-string".split()
)
_GIT_READERS = frozenset(("show", "diff", "log", "grep", "blame", "cat-file"))
#: Programs that neither read text nor do work that could fail in an interesting way.
_BYSTANDERS = frozenset(("cd", "ls", "find", "fd", "echo", "printf", "pwd", "sort", "uniq", "cut", "tr", "wc", "true"))
#: Words that stand before the program.
_LAUNCHERS = frozenset(
    "sudo env time timeout nohup exec command xargs uv uvx run pipx npx python python3 do then else { !".split()  # noqa: SIM905
)


def error_lines(command: str, output: str, failed: bool) -> str:
    """Empty unless the output reports an error of the command's own, rather than one that a file or `ome` mentions."""
    if len(output) > 2 * _END_CHARS:
        output = f"{output[:_END_CHARS]}\n{output[-_END_CHARS:]}"
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", output)  # colours
    lowered = output.lower()
    loose, capitals = list(filter(lowered.__contains__, _IN_ANY_CASE)), list(filter(output.__contains__, _IN_CAPITALS))
    if not (loose or capitals or failed):
        return ""
    lines = list(filter(str.strip, output.splitlines()))
    errors = [
        line
        for line in lines
        if (any(map(line.lower().__contains__, loose)) or any(map(line.__contains__, capitals)))
        and not any(map(line.__contains__, _PASSING))
    ]
    errors += lines[-_LAST_LINES:] if failed else []

    pipelines = list(_pipelines(command[:_LONGEST_COMMAND])) if errors else []
    programs = {program for pipeline in pipelines for program in pipeline}
    if programs & {"ome", "ome_hooks"}:
        return ""
    idle = _READERS | _BYSTANDERS
    prints_a_file = any(idle.issuperset(pipeline) and _READERS.intersection(pipeline) for pipeline in pipelines)
    if prints_a_file and (idle >= programs or not failed):
        errors = [line for line in errors if line.partition(": ")[0] in programs]  # as in `sed: -i may not be used`
    distinct = list(dict.fromkeys(line.strip()[:_LONGEST_LINE] for line in errors))
    if len(distinct) > _MOST_LINES:
        del distinct[_MOST_LINES // 2 : -_MOST_LINES // 2]
    return "\n".join(distinct)


def _pipelines(command: str) -> Iterator[list[str]]:
    """The programs in each of a command's pipelines. A reader whose output goes to a file prints nothing: `true`."""
    pipeline: list[str] = []
    words: list[str] = []
    for token in (*_tokens(command), ";"):
        if token.strip("|&;()\n"):
            words.append(token)
            continue
        if script := _script(words):
            yield from _pipelines(script)
        elif program := _program(words):
            pipeline.append(program)
        words = []
        if token not in ("|", "|&") and pipeline:
            yield pipeline
            pipeline = []


def _tokens(command: str) -> list[str]:
    import shlex

    lexer = shlex.shlex(command.replace("2>&1", ""), posix=True, punctuation_chars="|&;()\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        return list(filter(None, lexer))
    except ValueError:  # an open quote, as in a here-document's prose
        return _tokens(command.translate(dict.fromkeys(b"'\"\\")))


def _script(words: list[str]) -> str | None:
    """What `bash -lc` is given to run."""
    is_shell = len(words) > 2 and os.path.basename(words[0]) in ("bash", "sh", "zsh") and words[1] in ("-c", "-lc")
    return words[2] if is_shell else None


def _program(words: list[str]) -> str | None:
    for at, word in enumerate(words):
        name = os.path.basename(word).lower().removesuffix(".exe")
        if name in _LAUNCHERS or "=" in word or word[0] == "-" or word[0].isdigit():
            continue
        if name == "git" and _GIT_READERS.intersection(words[at + 1 : at + 5]):
            return "cat"
        to_a_file = (">", "-i", "--in-place") if name == "sed" else ">"
        redirected = any(later.startswith(to_a_file) for later in words[at:])
        return "true" if name in _READERS and redirected else name
    return None
