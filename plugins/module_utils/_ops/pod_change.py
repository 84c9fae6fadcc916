"""Restart a static pod with a new manifest, so that a failure or an interruption leads back to the old one."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from .._host import files, state, static_pods
from .._host.kubectl import Kubectl
from .._model import documents, pod_proxy
from .._model.components import Component
from .._model.errors import PortsideError, redact
from .._model.values import Json
from .plan import Plan


def is_unfinished(component: Component) -> bool:
    return state.load(state.change_of(component.name)) is not None


def begin(result: Plan, kubectl: Kubectl, component: Component, again: Callable[[Plan], None]) -> str | None:
    """The manifest to start from. None where an interrupted change comes first; `again` then plans after it."""
    path = static_pods.manifest_path(component)
    manifest = files.read(path)
    if manifest is None:
        raise PortsideError(f"{path} is missing. Run this on a kubeadm control plane.")
    if strays := static_pods.stray_manifests(component):
        raise PortsideError(
            f"{strays[0]} defines the {component.title} too, and the kubelet reads it. Move it out of that folder."
        )
    if unfinished := state.load(state.change_of(component.name)):
        undo = partial(_restore, kubectl, component, unfinished["manifest"])
        result.change(f"undo an interrupted change of the {component.title}", undo)
        result.later(f"change the {component.title}", "an interrupted change must be undone first", again)
        return None
    return manifest


def restart(result: Plan, kubectl: Kubectl, component: Component, manifest: str, new_pod: Json) -> None:
    before, after = (redact(documents.dump(pod_proxy.shown(pod))) for pod in (documents.read(manifest)[0], new_pod))
    result.change(
        f"restart the {component.title} with {static_pods.manifest_path(component)}",
        partial(_restart, kubectl, component, manifest, documents.dump(new_pod)),
        before,
        after,
    )


def finish(result: Plan, component: Component) -> None:
    """From here on, an interruption keeps the change."""
    result.then(partial(state.forget, state.change_of(component.name)))


def _restart(kubectl: Kubectl, component: Component, old_manifest: str, new_manifest: str) -> None:
    state.save(state.change_of(component.name), {"manifest": old_manifest})
    try:
        static_pods.replace(kubectl, component, new_manifest)
    except PortsideError as error:
        failed = f"new {component.title} failed: {error}"
        try:
            _restore(kubectl, component, old_manifest)
        except PortsideError as second:
            raise PortsideError(f"The {failed}\nWith the old manifest back, {second}") from None
        raise PortsideError(f"The change was rolled back, as the {failed}") from None


def _restore(kubectl: Kubectl, component: Component, manifest: str) -> None:
    static_pods.replace(kubectl, component, manifest, trusted=True)
    state.forget(state.change_of(component.name))
