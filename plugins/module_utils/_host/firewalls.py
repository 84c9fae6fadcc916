"""ufw and firewalld: whether they filter, and what they hold."""

from __future__ import annotations

from pathlib import Path

from .._model.firewall import firewalld_policies, ufw_rules
from .system import commands, files

UFW, FIREWALLD = "ufw", "firewalld"
UFW_FOLDER = Path("/etc/ufw")
POLICIES = Path("/etc/firewalld/policies")
ZONE_FILE = Path(f"/etc/firewalld/zones/{firewalld_policies.ZONE}.xml")
RECORD = "firewall"
_IPTABLES = {4: "iptables", 6: "ip6tables"}


def active() -> list[str]:
    questions = {UFW: ("ufw", "status", "Status: active"), FIREWALLD: ("firewall-cmd", "--state", "running")}
    return [
        name
        for name, (program, question, answer) in questions.items()
        if commands.find(program) and answer in commands.run(program, question, check=False).stdout.splitlines()
    ]


def stored_ufw_rules() -> list[ufw_rules.Rule]:
    texts = [files.read(UFW_FOLDER / name) or "" for name in ("user.rules", "user6.rules")]
    return ufw_rules.stored("\n".join(texts))


def iptables(family: int, *arguments: str, check: bool = True) -> commands.Result:
    return commands.run(_IPTABLES[family], "-w", *arguments, check=check)


def chain(family: int, name: str) -> str:
    """The rules in effect, as `iptables -S` lists them. Empty if there is no such chain."""
    return iptables(family, "-S", name, check=False).stdout if commands.find(_IPTABLES[family]) else ""


def policy_file(name: str) -> Path:
    return POLICIES / f"{name}.xml"


def rich_rules(policy: str) -> set[str]:
    """Those in effect. A policy that the daemon does not know has none."""
    listing = commands.run("firewall-cmd", f"--policy={policy}", "--list-rich-rules", check=False).stdout
    return {line for line in listing.splitlines() if line.startswith("rule ")}


def zones_by_source(*options: str) -> dict[str, str]:
    return firewalld_policies.zones_by_source(_zone_settings(*options))


def reload_firewalld() -> None:
    """Only a reload brings a policy in. It drops what was added to a zone without --permanent, which may be SSH."""
    before = _zone_settings()
    commands.run("firewall-cmd", "--reload", timeout=120)
    after = _zone_settings()
    bound = {f"--add-source={source}" for source in firewalld_policies.zones_by_source(after)}
    for zone, option in sorted(before - after):
        if zone != firewalld_policies.ZONE and option not in bound:
            commands.run("firewall-cmd", f"--zone={zone}", option)


def _zone_settings(*options: str) -> set[tuple[str, str]]:
    return firewalld_policies.zone_settings(commands.run("firewall-cmd", *options, "--list-all-zones").stdout)
