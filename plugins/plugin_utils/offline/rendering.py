"""The objects that the user's manifests will make. helm and kubectl render them here, without a cluster."""

from __future__ import annotations

import os

from ...module_utils._host.helm import chart_sources
from ...module_utils._host.helm.helm import Helm
from ...module_utils._host.kube import kustomize
from ...module_utils._model.base import documents
from ...module_utils._model.base.errors import PortsideError
from ...module_utils._model.base.values import Json, dig
from ...module_utils._model.helm import hidden_values
from ...module_utils._model.helm.charts import Chart
from ...module_utils._model.kube import image_uses, objects
from ...module_utils._model.proxy.proxy import ProxySettings
from .items import Supply


class Renderer:
    """Turns entries into objects, in their order, so that a chart sees the kinds that earlier entries define."""

    def __init__(self, supply: Supply, cluster: Json) -> None:
        self._supply, self._cluster = supply, cluster
        self._api_versions: list[str] = []

    def objects_of(self, entry: Json) -> list[Json]:
        """`entry` is self-contained."""
        if "chart" in entry:
            found = self._template(Chart(**entry))
        elif "kustomization" in entry:
            kubectl = self._supply.program("kubectl", self._cluster)
            found = image_uses.without_default_pulls(
                kustomize.build_packed(entry["kustomization"], ProxySettings(), kubectl)
            )
        else:
            found = image_uses.without_default_pulls(entry["definition"])
        for definition in (item for item in found if item.get("kind") == objects.DEFINITION):
            group, kind = objects.defined_kind(definition)
            for version in dig(definition, "spec", "versions", default=[]):
                self._api_versions += [f"{group}/{version.get('name')}", f"{group}/{version.get('name')}/{kind}"]
        return found

    def _template(self, chart: Chart) -> list[Json]:
        helm = Helm(self._supply.program("helm", self._cluster), os.devnull)
        arguments = [
            *(chart.release, chart_sources.fetch(helm, chart, ProxySettings(), {}), f"--namespace={chart.namespace}"),
            *("--values=-", "--include-crds", "--skip-tests", f"--kube-version={self._cluster['kubernetes_version']}"),
            *(f"--api-versions={each}" for each in self._api_versions),
        ]
        try:
            text = helm.run("template", *arguments, stdin=documents.dump(chart.values))
            return documents.read(documents.parse(text, allows_repeats=True))
        except PortsideError as error:
            raise PortsideError(hidden_values.masked(str(error), chart.values, {chart.release})) from None
