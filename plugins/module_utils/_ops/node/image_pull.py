"""Have a node's kubelet pull images, as only that way has containerd's proxy, mirrors and credentials."""

from __future__ import annotations

import time
from functools import partial

from ..._host.kube.kubectl import Kubectl, parse
from ..._host.system import commands, timeouts
from ..._model.base import addresses
from ..._model.base.errors import PortsideError, each
from ..._model.base.values import Json, dig, digest, required
from ..._model.kube import objects
from ..._model.releases import images
from ..plan import Options, Plan

# The kubelet tries again after 10 s and after 20 more, which outlasts a hiccup of the proxy.
_FAILING_SECONDS = 45


def plan(options: Options) -> Plan:
    kubectl, result = Kubectl(options["kubeconfig"]), Plan()
    name = required(options, "node_name", addresses.node_name)
    wanted = required(options, "images", lambda listed: each(images.reference, listed))
    nodes = kubectl.get("node", name)
    if not nodes:
        raise PortsideError(f"node_name: the cluster has no node {name}.")
    present = {known for image in dig(nodes[0], "status", "images", default=[]) for known in image.get("names") or []}
    if missing := [reference for reference in dict.fromkeys(wanted) if reference not in present]:
        result.change(
            f"pull {', '.join(missing)} on {name}", partial(_pull, kubectl, _pod(name, missing), options["timeout"])
        )
    return result


def _pod(node: str, references: list[str]) -> Json:
    """A pod with a container for each image. No image has its command, so nothing runs."""
    idle = {"imagePullPolicy": "IfNotPresent", "command": ["/portside-none"]}
    containers = [{"name": f"image-{number}", "image": each, **idle} for number, each in enumerate(references)]
    return objects.one_time_pod(f"portside-pull-{digest(node, 10)}", node, containers, hostNetwork=True)


def _pull(kubectl: Kubectl, pod: Json, timeout: int) -> None:
    node = pod["spec"]["nodeName"]
    failing_since: dict[str, float] = {}

    def obstacle() -> str | None:
        status = parse(kubectl.lookup([pod]))[0]["status"]
        states = status.get("containerStatuses", [])
        if not states and status["phase"] == "Failed":
            raise PortsideError(f"the kubelet of {node} refuses to pull: {status.get('message')}")
        waiting = {state["image"]: dig(state, "state", "waiting") for state in states}
        pulling = {image: why for image, why in waiting.items() if why and why["reason"] != "RunContainerError"}
        for image in (image for image, why in pulling.items() if "Image" in why["reason"]):
            if time.monotonic() - failing_since.setdefault(image, time.monotonic()) > timeouts.scaled(_FAILING_SECONDS):
                raise PortsideError(f"{node} cannot pull {image}: {pulling[image].get('message')}")
        return ", ".join(pulling) if states else "its kubelet has not begun"

    with kubectl.temporary([pod]):
        commands.wait_or_fail(obstacle, timeout, f"{node} has not pulled its images", interval=1)
