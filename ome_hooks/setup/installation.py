"""This installation of ome, and the hosts that it can be registered with."""

import shutil
import sysconfig
from collections.abc import Callable, Iterable
from importlib import import_module
from importlib.resources import files
from typing import cast

from ome_hooks.errors import OmeError
from ome_hooks.hosts import HOSTS, checked
from ome_hooks.registration import HostSetup, Launcher
from ome_hooks.setup.plan import Registration


def program() -> str:
    """The `ome` of this environment. However it was reached, it has one path, so a registered hook never changes."""
    for scheme in (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")):
        if found := shutil.which("ome", path=sysconfig.get_path("scripts", scheme)):
            return found
    raise OmeError("This Python has no `ome` command for the hosts to start. Install it with ./install.sh.")


def host_setup(name: str) -> HostSetup:
    return cast(HostSetup, import_module(f"ome_hooks.adapters.{name}.setup"))


def found_hosts() -> list[str]:
    return [name for name in HOSTS if host_setup(name).home().is_dir() or shutil.which(name)]


def named_hosts(typed: Iterable[str]) -> list[str]:
    """The hosts in `--provider` values, which may be `all` or lists with commas."""
    names = {checked(name.strip().lower(), "all") for value in typed for name in value.split(",")}
    return [name for name in HOSTS if names & {name, "all"}]


def registration(host: HostSetup, launcher: Launcher, tools: Callable[[], object]) -> Registration:
    from ome_hooks.library import frontmatter  # it brings PyYAML, which `ome hook status` has no need of

    skill = (files("ome_hooks.adapters") / "skill" / "SKILL.md").read_text(encoding="utf-8")
    name = frontmatter.parse(frontmatter.split(skill)[0])["name"]
    whole = host.files(launcher, tools) | {host.home() / "skills" / name / "SKILL.md": skill}
    return Registration(host.home(), host.entries(launcher), whole)


def example_cards() -> dict[str, bytes]:
    folder = files("ome_hooks.examples") / "experiences" / "active"
    return {card.name: card.read_bytes() for card in folder.iterdir() if card.name.endswith(".md")}
