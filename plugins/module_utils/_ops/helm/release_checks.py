"""What is refused before helm changes a release. helm's own dry run only renders the chart."""

from __future__ import annotations

from collections.abc import Sequence

from ..._addons.description import CNI
from ..._host.kube import records
from ..._host.kube.kubectl import Kubectl
from ..._model.base.errors import PortsideError, setting
from ..._model.base.values import Json
from ..._model.helm import revisions
from ..._model.helm.charts import Chart
from ..._model.kube import objects
from ..kube import add_on, kube_apply
from ..plan import Plan


def going(kubectl: Kubectl, chart: Chart, old: list[Json], new: list[Json], allow_irreversible: bool) -> list[Json]:
    """The release's live objects that the new revision deletes. Refuses a loss of data."""
    staying = set(map(objects.identity, new))
    live = kube_apply.observe(kubectl, [item for item in old if objects.identity(item) not in staying])[0]
    live = [item for item in live if not revisions.is_kept(item)]
    if (lost := [objects.label(item) for item in live if objects.holds_data(item)]) and not allow_irreversible:
        raise PortsideError(
            f"the upgrade of {chart.title} deletes {', '.join(lost)}, with the data. "
            f"Set the chart and its values back, or set {setting('allow_irreversible')}: true."
        )
    return [item for item in live if revisions.owner_of(item) == (chart.release, chart.namespace)]


def taken_over(
    result: Plan, kubectl: Kubectl, chart: Chart, new: list[Json], recorded: Sequence[Json], is_on_server: bool
) -> list[Json]:
    """The objects of ours that become the release's, as from the same chart rendered by hand.

    Refuses somebody else's, and objects that the API server would not take.
    """
    live, unknown = kube_apply.observe(kubectl, new)
    outside = [item for item in live if revisions.owner_of(item) != (chart.release, chart.namespace)]
    if outside and (foreign := _not_ours_to_give(kubectl, outside, recorded)):
        owner = revisions.owner_of(foreign[0])
        holder = f"belongs to the release {owner[1]}/{owner[0]}" if owner else "exists already, and is not ours to give"
        more = f", as do {len(foreign) - 1} more" if foreign[1:] else ""
        raise PortsideError(
            f"{chart.title} has {objects.label(foreign[0])}, which {holder}{more}. "
            "Delete that, or give the release or the object another name."
        )
    if unknown:
        result.not_checked.append(f"{chart.title}: the cluster does not have the definitions of its kinds yet")
    pairs = [(item, twin) for item, twin in zip(new, objects.pair(new, live)) if item not in unknown]
    # Without server-side apply, this dry run would keep fields that helm removes, and could refuse the mixture.
    tried = [item for item, twin in pairs if is_on_server or not twin]
    kube_apply.try_on_server(result, kubectl, tried, "--field-manager=helm")
    # We make the release's namespace before helm starts.
    own_namespace = ("", "Namespace", chart.namespace, "")
    return outside + [item for item, twin in pairs if not twin and objects.identity(item) == own_namespace]


def _not_ours_to_give(kubectl: Kubectl, live: list[Json], recorded: Sequence[Json]) -> list[Json]:
    """Those that we have not made, or that are an add-on's. A pod network may move into a chart."""
    add_ons = [each for place, each in records.load(kubectl, records.ADD_ONS).items() if place != CNI]
    of_add_ons = {objects.identity(item) for each in add_ons for item in each["objects"]}
    ours = {item["metadata"]["uid"] for item in (*recorded, *add_on.written_only_by_us(kubectl, live))}
    return [
        item
        for item in live
        if item["metadata"]["uid"] not in ours or objects.identity(item) in of_add_ons or revisions.owner_of(item)
    ]
