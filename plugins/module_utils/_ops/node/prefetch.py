"""Pull images ahead of the kubelet. One that fails is left to the kubelet, whose error says why."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

from ..._host.kubeadm import kubeadm
from ..._host.node import cri
from ..._model.kubeadm.kubeadm_config import CLUSTER
from ..._model.releases import images
from ..plan import Plan

_AT_ONCE = 3


def add(result: Plan, references: list[str], kubernetes_version: str, beside_last_step: bool) -> None:
    """Add a step that pulls these images: after the plan's last step, or beside it.

    The last step of a first kubeadm_init is light, and mostly waits for the API server.
    """
    last = Plan(steps=[result.steps.pop()] if beside_last_step else [])

    def both() -> None:
        with ThreadPoolExecutor(1) as pool:
            pulling = pool.submit(_pull, references, kubernetes_version)
            last.execute()
            pulling.result()

    result.then(both)


def _pull(references: list[str], kubernetes_version: str) -> None:
    # Only kubeadm knows its tags of etcd and CoreDNS.
    known = kubeadm.images({CLUSTER: {"kubernetesVersion": f"v{kubernetes_version}"}})
    tagged = []
    for image in map(images.parse, references):
        if image.tag or image.digest:
            tagged.append(str(image))
        elif own := known.get(image.path.rpartition("/")[2]):
            tagged.append(f"{image}:{images.parse(own).tag}")
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        list(pool.map(cri.try_to_pull, tagged))
