"""The control plane's static pods."""

from __future__ import annotations

from dataclasses import dataclass

from ..base import errors, values


@dataclass(frozen=True)
class Component:
    name: str
    program: str
    # Its place in the ClusterConfiguration.
    section: tuple[str, ...]
    title: str

    @property
    def args_option(self) -> str:
        """The option that holds its flags, such as apiserver_args."""
        return f"{self.name}_args"


ETCD = Component("etcd", "etcd", ("etcd", "local"), "etcd server")
APISERVER = Component("apiserver", "kube-apiserver", ("apiServer",), "API server")
CONTROLLER_MANAGER = Component(
    "controller_manager", "kube-controller-manager", ("controllerManager",), "controller manager"
)
SCHEDULER = Component("scheduler", "kube-scheduler", ("scheduler",), "scheduler")
# Those that can be given a proxy.
PROXIED = (APISERVER, CONTROLLER_MANAGER, SCHEDULER)
# In the order in which they change: each needs those before it.
ALL = (ETCD, *PROXIED)
# No static pod, but proxy_components may name it too.
INGRESS = "traefik"


def names(value: object) -> list[str]:
    """Parse proxy_components, which may name each component in any of its usual spellings."""
    spellings = {
        spelling.lower(): each.name
        for each in PROXIED
        for spelling in (*each.section, each.program, each.program.removeprefix("kube-"), f"kube_{each.name}")
    } | {"ingress": INGRESS}
    known = values.one_of(*(each.name for each in PROXIED), INGRESS)
    return sorted(set(errors.each(known, (spellings.get(word.lower(), word) for word in values.words(value)))))
