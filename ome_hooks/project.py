"""Which project a folder belongs to. No `git` process is started."""

from __future__ import annotations

import os
import zlib

from ome_hooks.errors import OmeError
from ome_hooks.files import read_json_object
from ome_hooks.locations import LIBRARY_FOLDER, config_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MARKERS = (".git", "package.json", "pyproject.toml", "Cargo.toml", "go.mod", "AGENTS.md", "CLAUDE.md")
_LONGEST_GIT_FILE = 1 << 20


class Project:
    """The project around `cwd`. Outside any project, `root` and `key` are None."""

    def __init__(self, cwd: str, global_library: str) -> None:
        self.cwd = os.path.realpath(cwd)
        folders = list(_upwards(self.cwd))
        not_projects = {os.path.realpath(global_library), os.path.realpath(config_home())}
        with_library = [
            folder
            for folder in folders
            if os.path.isdir(library := os.path.join(folder, LIBRARY_FOLDER))
            and os.path.realpath(library) not in not_projects
        ]
        git_root = next((folder for folder in folders if os.path.exists(os.path.join(folder, ".git"))), None)
        self.root = git_root or next(iter(with_library), None) or next(filter(_is_marked, folders), None)
        self._folders = folders[: folders.index(self.root) + 1] if self.root else []
        #: The folders that hold a project library, nearest first.
        self.library_owners = [folder for folder in with_library if folder in self._folders]
        #: The root of the main worktree, which all worktrees of a repository share.
        self.main_root = self.root
        self.key: str | None = None
        self.source = "none"
        if git_root:
            common = _common_git_dir(git_root)
            self.main_root = os.path.dirname(common) if os.path.basename(common) == ".git" else common
            if remote := _origin(common):
                self.key, self.source = remote_key(remote), "git"
        #: The key that the project has, or had, without a remote.
        self.path_key: str | None = None
        if self.main_root:
            digest = zlib.crc32(os.fsencode(self.main_root))
            name = os.fsencode(os.path.basename(self.main_root)).decode(errors="replace")  # whatever the locale
            self.path_key = f"{name}-{digest:08x}"
            if not self.key:
                self.key, self.source = self.path_key, "path"

    @property
    def module_path(self) -> str | None:
        return relative(self.cwd, self.root) if self.root else None

    def names(self) -> Iterator[tuple[str, str]]:
        """Each key that a card may use for this project, with the folder that its module paths start from.

        Besides our keys, these are the package and folder names that oh-my-experience takes for keys.
        """
        if self.root:
            yield from ((key, self.root) for key in dict.fromkeys([self.key, self.path_key]) if key)
        for folder in self._folders:
            if package := package_name(folder):
                yield package, folder
            has_remote = folder == self.root and self.source == "git"
            if not has_remote and (_is_marked(folder) or folder in self.library_owners):
                yield os.path.basename(folder), folder

    def describe(self) -> dict[str, str | None]:
        return {
            "cwd": self.cwd,
            "root": self.root,
            "projectKey": self.key,
            "modulePath": self.module_path,
            "packageName": package_name(self.root) if self.root else None,
            "source": self.source,
        }


def is_path_key(key: str) -> bool:
    return "/" not in key and key[-9:-8] == "-" and not key[-8:].strip("0123456789abcdef")


def remote_key(remote: str) -> str:
    """`host/path` for every spelling of a remote, never with credentials."""
    scheme, is_url, rest = remote.strip().partition("://")
    if is_url:
        host, _, path = rest.partition("?")[0].rpartition("@")[2].partition("/")
        name, _, port = host.partition(":")
        # Only an unusual web port tells two servers apart; an SSH port is another door to the same one.
        if port in ("80", "443") or not scheme.lower().startswith("http"):
            host = name
    elif ":" in scheme.partition("/")[0] and scheme[1:2] != ":":
        host, _, path = scheme.partition(":")
        host = host.rpartition("@")[2]
    else:
        return scheme.rstrip("/").removesuffix(".git")
    return f"{host.lower()}/{path.strip('/').removesuffix('.git')}"


def package_name(folder: str) -> str | None:
    manifest = os.path.join(folder, "package.json")
    try:
        name = read_json_object(manifest).get("name") if os.path.isfile(manifest) else None
    except (OSError, OmeError):
        return None
    return name if isinstance(name, str) else None


def relative(path: str, start: str) -> str:
    return os.path.relpath(path, start).replace(os.sep, "/")


def _upwards(folder: str) -> Iterator[str]:
    """The folder and its parents, short of the home folder and the disk's root, which are no projects."""
    home = os.path.realpath(os.path.expanduser("~"))
    while folder != home and (parent := os.path.dirname(folder)) != folder:
        yield folder
        folder = parent


def _is_marked(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, marker)) for marker in MARKERS)


def _git_file(path: str) -> str:
    """A file of Git's, or nothing where it is missing, unreadable or no regular file."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, "rb") as file:
        return file.read(_LONGEST_GIT_FILE).decode(errors="replace").strip()


def _common_git_dir(root: str) -> str:
    git_dir = os.path.join(root, ".git")
    if link := _git_file(git_dir):
        git_dir = os.path.join(root, os.fsdecode(link.removeprefix("gitdir:").strip().encode()))
    return os.path.realpath(os.path.join(git_dir, _git_file(os.path.join(git_dir, "commondir"))))


def _origin(git_dir: str) -> str | None:
    in_origin = False
    for line in _git_file(os.path.join(git_dir, "config")).splitlines():
        name, _, value = line.strip().partition("=")
        if name.startswith("["):
            in_origin = name.lower().startswith('[remote "origin"]')
        elif in_origin and name.strip().lower() == "url":
            return value.strip().strip('"')
    return None
