"""The record of the objects and releases that the inventory has had, and of which of them we have made.

Each is stored as its apiVersion, kind, name, namespace and uid. The uid is None for one that somebody else has made,
and empty for one that we are about to make, so that a killed run loses none.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import partial

from ..._host.helm import stored_releases
from ..._host.kube import records
from ..._host.kube.kubectl import Kubectl
from ..._model.base.values import Json, dig, digest
from ..._model.helm import revisions
from ..._model.kube import objects
from ..kube import add_on, kube_apply
from ..plan import Plan


def key_of(item: Json) -> str:
    return digest(json.dumps(objects.identity(item)))


def recorded(kubectl: Kubectl) -> dict[str, Json]:
    """A reference to each by its key, with its uid."""
    found = {}
    for key, (*names, uid) in records.load(kubectl, records.MANIFESTS).items():
        found[key] = objects.named(*names)
        found[key]["metadata"]["uid"] = uid
    return found


def existing(kubectl: Kubectl, references: list[Json]) -> list[Json]:
    """Those of these objects and releases that exist."""
    found = kube_apply.observe(kubectl, [item for item in references if not revisions.is_release(item)])[0]
    for item in filter(revisions.is_release, references):
        history = stored_releases.history(kubectl, item["metadata"]["name"], item["metadata"]["namespace"])
        found += [last.as_object() for last in [revisions.installed(history)] if last]
    return found


def made_by_us(kubectl: Kubectl, record: dict[str, Json], live: list[Json]) -> set[str]:
    """The keys of those that we have made.

    Where the record cannot say, as of the objects of an earlier release, an object's writers do.
    """
    uids = {key_of(item): dig(record.get(key_of(item)), "metadata", default={"uid": "unknown"})["uid"] for item in live}
    ours = [item for item in live if uids[key_of(item)] == item["metadata"]["uid"]]
    announced = [item for item in live if uids[key_of(item)] == ""]
    ours += [item for item in filter(revisions.is_release, announced) if revisions.TRIED in item["metadata"]["labels"]]
    announced = [item for item in announced if not revisions.is_release(item)]
    theirs = set(map(key_of, add_on.made_by_others(kubectl, announced)))
    ours += [item for item in announced if key_of(item) not in theirs]
    doubtful = [item for item in live if uids[key_of(item)] not in (None, "", item["metadata"]["uid"])]
    ours += add_on.written_only_by_us(kubectl, [item for item in doubtful if not revisions.is_release(item)])
    return set(map(key_of, ours))


def before_applying(result: Plan, kubectl: Kubectl, wanted: list[Json], live: list[Json]) -> list[Json]:
    """Put these on record, and return those that are or will be ours."""
    record, entries, found = recorded(kubectl), [], []
    ours = made_by_us(kubectl, record, live)
    for item, twin in zip(wanted, objects.pair(wanted, live)):
        is_ours = twin is None or key_of(twin) in ours
        entries.append((twin or item, dig(twin, "metadata", "uid", default="") if is_ours else None))
        found += [item] * is_ours
    stale = [(item, uid) for item, uid in entries if record.get(key_of(item)) != _with_uid(item, uid)]
    if stale:
        result.then(partial(_store, kubectl, stale))
    return found


def expect_new(kubectl: Kubectl, items: list[Json]) -> None:
    """Note that these, which are ours, may be made anew."""
    _store(kubectl, [(item, "") for item in items])


def after_applying(kubectl: Kubectl, ours: list[Json]) -> None:
    _store(kubectl, [(item, item["metadata"]["uid"]) for item in existing(kubectl, ours)])


def forget(kubectl: Kubectl, keys: Iterable[str]) -> None:
    if changes := dict.fromkeys(keys):
        records.update(kubectl, records.MANIFESTS, changes)


def _with_uid(item: Json, uid: str | None) -> Json:
    found = objects.reference(item)
    return {**found, "metadata": {**found["metadata"], "uid": uid}}


def _store(kubectl: Kubectl, entries: list[tuple[Json, str | None]]) -> None:
    if entries:
        changes = {key_of(item): [item["apiVersion"], *objects.identity(item)[1:], uid] for item, uid in entries}
        records.update(kubectl, records.MANIFESTS, changes)
