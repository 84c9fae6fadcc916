"""The control plane's static pods that can be given a proxy."""

from __future__ import annotations

from dataclasses import dataclass

from . import values


@dataclass(frozen=True)
class Component:
    name: str
    # Its key in the ClusterConfiguration.
    section: str
    title: str

    @property
    def program(self) -> str:
        return f"kube-{self.name.replace('_', '-')}"


APISERVER = Component("apiserver", "apiServer", "API server")
OTHERS = (
    Component("controller_manager", "controllerManager", "controller manager"),
    Component("scheduler", "scheduler", "scheduler"),
)
ALL = (APISERVER, *OTHERS)


def names(value: object) -> list[str]:
    spellings = {
        spelling.lower(): each.name
        for each in ALL
        for spelling in (each.section, each.program, each.program.removeprefix("kube-"), f"kube_{each.name}")
    }
    known = values.one_of(*(each.name for each in ALL))
    return sorted({known(spellings.get(word.lower(), word)) for word in values.words(value)})
