"""What a step knows of one host: the plan, and the true values of the secrets that the plan masks."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from ...module_utils._model.base import masking
from ...module_utils._model.base.errors import PREFIX, PortsideError
from ...module_utils._model.base.values import Json
from ..cluster.desired_state import DesiredState
from ..inventory import effective, hardening, layout, settings
from ..inventory.reading.as_typed import plain
from ..inventory.reading.reader import Reader, for_module, read_host

# The plan has only their names, or none of their content.
_NOT_IN_PLAN = ("manifests", "cni_manifests", "control_plane_files", "ingress_default_certificate", "cluster_ca")


class StepContext:
    def __init__(self, host: str, variables: Json, reader: Reader) -> None:
        self.host, self.variables, self.reader = host, variables, reader
        self.plan = DesiredState.of(variables)
        self.cluster = self.plan.cluster
        self.is_control_plane = host in variables["groups"][layout.CONTROL_PLANE]
        # The survey asks for the manifests once for each entry.
        self._for_module = cache(partial(for_module, variables, reader))

    @property
    def own(self) -> Json:
        """This host's settings in the plan."""
        return self.plan.hosts[self.host]

    @property
    def hosts_in_play(self) -> list[Json]:
        """The settings of each, without those that have failed or been removed since the plan."""
        return [self.plan.hosts[host] for host in self.variables["ansible_play_hosts"] if host in self.plan.hosts]

    def options(self, sources: Mapping[str, str]) -> Json:
        """For each option, the value of the setting that is named for it. "versions.x" is one entry of a setting."""
        split = {option: source.partition(".") for option, source in sources.items()}
        return {
            option: self.setting(name).get(key) if key else self.setting(name)
            for option, (name, _, key) in split.items()
        }

    def setting(self, name: str) -> Any:
        """A setting's effective value, with its secrets."""
        declared = settings.SETTINGS[name]
        if name in _NOT_IN_PLAN or (declared.per_host and declared.mask):
            return hardening.added_to(name, self._for_module(name), self.cluster)
        planned = plain((self.own if declared.per_host else self.cluster)[name])
        if not (declared.mask and masking.is_masked(planned)):
            return planned
        value = hardening.added_to(name, self.reader.value(self.variables, name), self.cluster)
        if declared.shown(value) != planned:
            raise PortsideError(
                f"{PREFIX}{name} holds a secret, and this task sees another value than the plan did. "
                "Set it in the inventory or for the whole play."
            )
        return value

    def all_settings(self) -> Json:
        """As the task's variables have them, with their secrets."""
        return read_host(self.variables, self.reader, self.is_control_plane)

    def kubeadm_documents(self) -> list[Json]:
        """kubeadm's documents, with their secrets."""
        documents = {name: self.setting(name) for name in effective.DOCUMENTS}
        return effective.kubeadm_documents({**plain(self.cluster), **documents})

    def kubelet_fields(self, masked: Json) -> Json:
        """Fields of the kubelet's configuration from the plan or from a result, with their secrets."""
        return dict(masking.restored(plain(masked), self.setting("kubelet_config")))
