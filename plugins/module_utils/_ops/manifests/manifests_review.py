"""After the manifests: list or prune what has left them, and warn of what nothing will serve."""

from __future__ import annotations

from functools import partial

from ..._host.helm import stored_releases
from ..._host.kube import records
from ..._host.kube.kubectl import Kubectl
from ..._model.base.errors import PREFIX
from ..._model.base.values import Json
from ..._model.helm import revisions
from ..._model.helm.revisions import Revision
from ..._model.kube import objects
from ..helm import helm_release
from ..kube import kube_apply
from ..plan import Options, Plan
from . import ownership, unserved
from .ownership import key_of

_LEFT = f"has left {PREFIX}manifests"


def plan(options: Options) -> Plan:
    kubectl, result = Kubectl(options["kubeconfig"]), Plan()
    if kubectl.has_cluster:
        applied = [item for entry in options["applied"] for item in entry]
        _plan_dropped(result, kubectl, [*applied, *options["kept"]], options)
        if applied:
            result.then(lambda: result.warnings.extend(unserved.everything(kubectl, options["wait_timeout"])))
    return result


def _plan_dropped(result: Plan, kubectl: Kubectl, wanted: list[Json], options: Options) -> None:
    record = ownership.recorded(kubectl)
    if not record.keys() - set(map(key_of, wanted)):
        return
    of_add_ons = [item for each in records.load(kubectl, records.ADD_ONS).values() for item in each["objects"]]
    staying = {key_of(item): item for item in (*wanted, *of_add_ons)}
    absent = [item for key, item in record.items() if key not in staying]
    # One that was on record before it existed has another key now if the server has given it its namespace.
    twins = objects.pair(absent, ownership.existing(kubectl, absent))
    live = {key_of(twin): twin for twin in twins if twin and key_of(twin) not in staying}
    entries = {key_of(twin): item for item, twin in zip(absent, twins) if twin}
    ours = ownership.made_by_us(kubectl, entries, list(live.values()))
    going, listed = [], set()
    for key, item in sorted(live.items(), key=lambda pair: objects.label(pair[1])):
        if key not in ours or revisions.owner_of(item):
            result.warnings.append(f"{_name(item)} {_LEFT}. It is never deleted, as it is somebody else's.")
        elif obstacle := _obstacle(kubectl, item, staying, options):
            result.warnings.append(f"{_name(item)} {_LEFT}, and is still in the cluster. {obstacle}")
            listed.add(key_of(entries[key]))
        else:
            going.append(item)
    _plan_deletion(result, kubectl, going, options)
    result.then(partial(ownership.forget, kubectl, set(map(key_of, absent)) - listed))


def _name(item: Json) -> str:
    return (
        objects.label(item).replace(revisions.KIND, "The release", 1)
        if revisions.is_release(item)
        else objects.label(item)
    )


def _last_revision(kubectl: Kubectl, release: Json) -> Revision:
    return stored_releases.history(kubectl, release["metadata"]["name"], release["metadata"]["namespace"])[-1]


def _obstacle(kubectl: Kubectl, item: Json, staying: dict[str, Json], options: Options) -> str | None:
    """Why this run does not delete it, with what would."""
    going = helm_release.deleted_with(kubectl, _last_revision(kubectl, item)) if revisions.is_release(item) else [item]
    holders = list(filter(objects.holds_data, going))
    needed = [each for each in going if key_of(each) in staying]
    needed += [each for holder in holders for each in staying.values() if _goes_with(each, holder)]
    if needed:
        return f"It stays, as {objects.label(needed[0])} would go with it."
    permissions = ["prune", "allow_irreversible"] if holders else ["prune"]
    lacking = [name for name in permissions if not options[name]]
    if not lacking:
        return None
    parts = ", ".join(objects.label(each) for each in holders if each is not item)
    loss = f", and with it the data of {parts}" if parts else " with all that is in it" if holders else ""
    return f"To delete it{loss}, add -e {' -e '.join(f'{PREFIX}{name}=true' for name in lacking)}."


def _goes_with(item: Json, holder: Json) -> bool:
    if objects.group_kind(holder) == ("", "Namespace"):
        return objects.identity(item)[3] == objects.identity(holder)[2]
    return holder["kind"] == objects.DEFINITION and objects.group_kind(item) == objects.defined_kind(holder)


def _plan_deletion(result: Plan, kubectl: Kubectl, going: list[Json], options: Options) -> None:
    """Custom resources go first, while the controllers that their finalizers wait for still run."""
    releases = sorted(filter(revisions.is_release, going), key=lambda each: each["metadata"]["uid"], reverse=True)
    last = [item for item in going if item["kind"] in ("Namespace", objects.DEFINITION)]
    others = [item for item in going if item not in (*releases, *last)]
    custom = [
        item for item in others if "." in (group := objects.group_kind(item)[0]) and not group.endswith(".k8s.io")
    ]
    kube_apply.delete(result, kubectl, custom, options["wait_timeout"])
    helm_release.uninstall(result, kubectl, [_last_revision(kubectl, each) for each in releases], options)
    for items in ([item for item in others if item not in custom], last):
        kube_apply.delete(result, kubectl, items, options["wait_timeout"])
