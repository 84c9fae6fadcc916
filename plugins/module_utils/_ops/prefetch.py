"""Pull images ahead of the kubelet. One that fails is left to the kubelet, whose error says why."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from threading import Thread

from .._host import cri, kubeadm
from .._model import images
from .._model.errors import PortsideError
from .._model.kubeadm_config import CLUSTER

_AT_ONCE = 3


class Pulls:
    def __init__(self, references: list[str], kubernetes_version: str) -> None:
        self._references, self._version = references, kubernetes_version
        self._threads: list[Thread] = []

    def start(self) -> None:
        waiting = iter(self._tagged())
        # As daemons, they do not hold up the report of a step that fails meanwhile.
        self._threads = [Thread(target=_pull, args=(waiting,), daemon=True) for _ in range(_AT_ONCE)]
        for thread in self._threads:
            thread.start()

    def wait(self) -> None:
        for thread in self._threads:
            thread.join()

    def _tagged(self) -> list[str]:
        """Only kubeadm knows its tags of etcd and CoreDNS."""
        known: dict[str, str] = {}
        with suppress(PortsideError):
            known = kubeadm.images({CLUSTER: {"kubernetesVersion": f"v{self._version}"}})
        found = []
        for image in map(images.parse, self._references):
            if image.tag or image.digest:
                found.append(str(image))
            elif own := known.get(image.path.rpartition("/")[2]):
                found.append(f"{image}:{images.parse(own).tag}")
        return found


def _pull(waiting: Iterator[str]) -> None:
    for reference in waiting:
        cri.pull(reference)
