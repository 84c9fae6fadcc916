"""What is refused before helm changes a release. helm's own dry run only renders the chart."""

from __future__ import annotations

from ..._addons.description import CNI
from ..._host.kube import records
from ..._host.kube.kubectl import Kubectl
from ..._model.base.errors import PortsideError, setting
from ..._model.base.values import Json
from ..._model.helm import revisions
from ..._model.helm.charts import Chart
from ..._model.kube import objects
from ..kube import add_on, kube_apply
from ..plan import Options, Plan


def check(
    result: Plan, kubectl: Kubectl, chart: Chart, old: list[Json], new: list[Json], is_on_server: bool, options: Options
) -> bool:
    """Refuse a loss of data, somebody else's objects, and objects that the API server would not take.

    Returns whether helm must take over objects that we have applied, as from the same chart rendered by hand.
    """
    staying = set(map(objects.identity, new))
    going = [item for item in old if objects.identity(item) not in staying and not revisions.is_kept(item)]
    lost = [objects.label(item) for item in kube_apply.observe(kubectl, going)[0] if _is_lost(item)]
    if lost and not options["allow_irreversible"]:
        raise PortsideError(
            f"the upgrade of {chart.title} deletes {', '.join(lost)}, with the data. "
            f"Set the chart and its values back, or set {setting('allow_irreversible')}: true."
        )
    live, unknown = kube_apply.observe(kubectl, new)
    outside = [item for item in live if revisions.owner_of(item) != (chart.release, chart.namespace)]
    if outside and (foreign := _not_ours_to_give(kubectl, outside)):
        owner = revisions.owner_of(foreign[0])
        holder = f"belongs to the release {owner[1]}/{owner[0]}" if owner else "exists already, and is not ours to give"
        more = f", as do {len(foreign) - 1} more" if foreign[1:] else ""
        raise PortsideError(
            f"{chart.title} has {objects.label(foreign[0])}, which {holder}{more}. "
            "Delete that, or give the release or the object another name."
        )
    # Without server-side apply, this dry run would keep fields that helm removes, and could refuse the mixture.
    tried = [
        item for item, twin in zip(new, objects.pair(new, live)) if item not in unknown and (is_on_server or not twin)
    ]
    kube_apply.try_on_server(result, kubectl, tried, "--field-manager=helm")
    # We make the release's namespace before helm starts.
    return bool(outside) or ("", "Namespace", chart.namespace, "") in staying


def _is_lost(live: Json) -> bool:
    return objects.holds_data(live) and not revisions.is_kept(live)


def _not_ours_to_give(kubectl: Kubectl, live: list[Json]) -> list[Json]:
    """Those that we have not applied alone, or that are an add-on's. A pod network may move into a chart."""
    of_add_ons = [
        item
        for place, each in records.load(kubectl, records.ADD_ONS).items()
        if place != CNI
        for item in each["objects"]
    ]
    ours = set(map(objects.identity, add_on.written_only_by_us(kubectl, live))) - set(map(objects.identity, of_add_ons))
    return [item for item in live if objects.identity(item) not in ours or revisions.owner_of(item)]
