"""What the cluster needs of a Corefile. CoreDNS starts without these, and then stays unready or finds no Service."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..base.errors import setting

# A pattern for a directive, what it is for, and how kubeadm writes it.
NEEDED = (
    (r"ready(\s+\S*:8181)?", "CoreDNS never gets ready", "ready"),
    (r"health(\s+\S*:8080)?", "the kubelet keeps restarting CoreDNS", "health"),
    (r"kubernetes(\s.*)?", "no Service is found by its name", "kubernetes {domain} in-addr.arpa ip6.arpa"),
)


def findings(text: str, domain: str) -> Iterator[tuple[str, bool]]:
    """A sentence for each thing that is wrong, with True, and for each that is missing, with False.

    The user's own manifests may have changed the probes, or may bring another DNS for Services.
    """
    bare = re.sub(r'(?m)"(?:[^"\\\n]|\\.)*"|(?<!\S)#.*', "", text)
    if bare.count("{") != bare.count("}"):
        yield f"it has {bare.count('{')} opening braces and {bare.count('}')} closing ones. Add the missing one.", True
        return
    directives = [each.strip() for each in re.split(r"\n|(?<!\S)[{}](?!\S)", bare)]
    ports = re.findall(r"(?m)^[^\s{}(]\S*?(?::([0-9]+))?\s[^{}\n]*\{", bare)  # of the blocks, which are not indented
    if ports and all(port not in ("", "53") for port in ports):
        yield f"it listens on port {ports[0]}, and the Service of CoreDNS leads to 53. Write .:53.", True
    has_imports = any(each.startswith("import ") for each in directives)  # the rest may be in another file
    if not has_imports:
        for pattern, effect, usual in NEEDED:
            if not any(re.fullmatch(pattern, each) for each in directives):
                yield f"without the line `{usual.format(domain=domain)}`, {effect}. Add it to the block .:53.", False
    zones = [each.lower().split()[1:] for each in directives if re.match(r"kubernetes(\s|$)", each)]
    if zones and all(zones) and domain not in [zone.removesuffix(":53").rstrip(".") for each in zones for zone in each]:
        yield (
            (
                f"its kubernetes line serves {zones[0][0]}, and {setting('cluster_domain')} is {domain}, so no Service "
                f"is found by its name. Write {domain} there."
            ),
            True,
        )
    for each in directives:
        if each.startswith("proxy "):
            yield "CoreDNS no longer has the plugin proxy. Write forward.", True
        if found := re.match(r"forward\s.*\s(127\.[0-9.]+|localhost)(:53)?(\s|$)", each):
            yield f"it forwards to {found[1]}, which in its pod is CoreDNS itself. Write /etc/resolv.conf.", True
