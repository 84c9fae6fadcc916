"""Apply or delete objects, and report only what really changes."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .._host import commands, web
from .._host.kubectl import Kubectl, parse
from .._model import documents, objects, urls
from .._model.errors import PortsideError, about
from .._model.objects import DEFINITION
from .._model.proxy import ProxySettings
from .._model.values import Json, dig
from . import node_proxy, waiting
from .plan import Options, Plan

_APPLY = ("apply", "--server-side", "--field-manager=portside", "--force-conflicts")
_DRY_RUN = (*_APPLY, "--dry-run=server")
# What a dry run says about the object itself, as against something that the same run would create first.
_INVALID = re.compile(r"is invalid|Invalid value|typed patch object|strict decoding|BadRequest")


def plan(options: Options) -> Plan:
    def planner(result: Plan) -> None:
        kubectl.require_cluster()
        if options["src"] is None:
            with about("definition"):
                wanted = objects.read(options["definition"])
        else:
            wanted = load(options["src"], node_proxy.for_one_call(options))
        if not wanted:
            raise PortsideError(f"{'definition' if options['src'] is None else 'src'}: there is no object in it.")
        (delete if options["state"] == "absent" else converge)(result, kubectl, wanted, patience(options))

    kubectl = Kubectl(options["kubeconfig"])
    return once_there_is_a_cluster(kubectl, "apply the objects", planner)


def patience(options: Options) -> int | None:
    return int(options["wait_timeout"]) if options["wait"] else None


def once_there_is_a_cluster(kubectl: Kubectl, summary: str, planner: Callable[[Plan], None]) -> Plan:
    """Check mode on bare hosts gets here with no cluster, as nothing has built it."""
    result = Plan(result={"objects": []})
    if kubectl.has_cluster:
        planner(result)
    else:
        result.then(kubectl.require_cluster)
        result.later(summary, f"there is no cluster at {kubectl.kubeconfig} yet", planner)
    return result


def load(source: str, settings: ProxySettings, digest: str | None = None) -> list[Json]:
    source = source.strip()
    if "://" in source:
        name, content = urls.public(source), web.fetch(source, settings, documents.MAX_BYTES)
    else:
        with Path(source).expanduser().open("rb") as file:
            name, content = source, file.read(documents.MAX_BYTES + 1)
    with about(name):
        if digest and digest != (found := hashlib.sha256(content).hexdigest()):
            raise PortsideError(f"checksum mismatch: it has {found}, but {digest} is pinned.")
        return objects.read(documents.decode(content))


def converge(result: Plan, kubectl: Kubectl, wanted: list[Json], timeout: int | None) -> None:
    # Namespaces and definitions come first, as the other objects cannot exist without them.
    first = [item for item in wanted if item["kind"] in ("Namespace", DEFINITION)]
    rest = [item for item in wanted if item["kind"] not in ("Namespace", DEFINITION)]
    live, unknown = _observe(kubectl, wanted)
    result.result["objects"] = []
    changing_first = _plan_each(result, kubectl, first, live)

    definitions = [item for item in changing_first if item["kind"] == DEFINITION]
    redefined = {objects.defined_kind(item) for item in definitions}
    undefined = [item for item in unknown if objects.group_kind(item) not in redefined]
    waiting_for_kind = undefined + [item for item in rest if objects.group_kind(item) in redefined]
    for item in waiting_for_kind:
        _report(result, item, "applied", after=objects.shown(item))
        result.not_checked.append(f"{objects.label(item)}: the cluster does not have this definition of its kind yet")
    deferred = {objects.identity(item) for item in waiting_for_kind}
    changing = _plan_each(result, kubectl, [item for item in rest if objects.identity(item) not in deferred], live)
    changing_now = {objects.identity(item) for item in changing} | deferred

    if undefined:  # fails before anything else is touched
        result.then(partial(_apply, kubectl, undefined))
    if changing_first:
        result.then(partial(_apply, kubectl, changing_first))
        result.then(partial(waiting.until_ready, kubectl, definitions, 60))
    if changing_now:
        result.then(partial(_apply, kubectl, [item for item in rest if objects.identity(item) in changing_now]))
    if timeout is not None:
        result.then(partial(waiting.until_ready, kubectl, wanted, timeout))


def delete(result: Plan, kubectl: Kubectl, wanted: list[Json], timeout: int | None) -> None:
    live = _observe(kubectl, wanted)[0][::-1]
    result.result["objects"] = []
    for item in live:
        _report(result, item, "deleted", before=objects.shown(item))
    if live:
        waits = "--wait=false" if timeout is None else f"--timeout={timeout}s"
        references = [objects.reference(item) for item in live]
        result.then(
            partial(kubectl.on, references, "delete", "--ignore-not-found", waits, timeout=(timeout or 0) + 120)
        )


def _observe(kubectl: Kubectl, wanted: list[Json]) -> tuple[list[Json], list[Json]]:
    """The objects that exist, and the wanted ones of a kind that the server does not know."""
    answer = kubectl.lookup(wanted, check=False)
    if answer.ok:
        return parse(answer), []
    kinds = set(re.findall(r'no matches for kind "([^"]+)" in version "([^"]+)"', answer.stderr))
    known = [item for item in wanted if (item["kind"], item["apiVersion"]) not in kinds]
    unknown = [item for item in wanted if (item["kind"], item["apiVersion"]) in kinds]
    if not unknown:
        raise PortsideError(f"cannot read from the cluster at {kubectl.kubeconfig}: {answer.tail(1)}")
    return (parse(kubectl.lookup(known)) if known else []), unknown


def _plan_each(result: Plan, kubectl: Kubectl, wanted: list[Json], live: list[Json]) -> list[Json]:
    """Report each object, and return those that would change."""
    twins = objects.pair(wanted, live)
    new = [item for item, twin in zip(wanted, twins) if twin is None]
    existing = [(item, twin) for item, twin in zip(wanted, twins) if twin is not None]
    if new:
        answer = kubectl.on(new, *_DRY_RUN, check=False)
        if not answer.ok and _INVALID.search(answer.stderr):
            raise _refusal(answer, new)
        if not answer.ok:
            result.not_checked.append("whether the API server accepts the new objects that depend on other new ones")
    for item in new:
        _report(result, item, "created", after=objects.shown(item))
    changing = list(new)
    for (item, _), (before, after) in zip(existing, _dry_run(kubectl, existing)):
        if objects.comparable(before) == objects.comparable(after):
            _report(result, before, "unchanged")
        else:
            _report(result, before, "updated", objects.shown(before), objects.shown(after, before))
            changing.append(item)
    return changing


def _dry_run(kubectl: Kubectl, existing: list[tuple[Json, Json]]) -> list[tuple[Json, Json]]:
    """Each object as it is and as it would be, from one revision: controllers write to them in between."""
    if not existing:
        return []
    wanted, before = [item for item, _ in existing], [twin for _, twin in existing]
    for _ in range(3):
        answer = kubectl.on(wanted, *_DRY_RUN, "--output=json", check=False)
        if not answer.ok:
            raise _refusal(answer, wanted)
        pairs = list(zip(before, parse(answer)))
        if not any(
            _revision(old) != _revision(new) and objects.comparable(old) != objects.comparable(new)
            for old, new in pairs
        ):
            break
        before = [fresh or old for old, fresh in zip(before, objects.pair(before, parse(kubectl.lookup(before))))]
    return pairs


def _revision(item: Json) -> str:
    return str(dig(item, "metadata", "resourceVersion"))


def _apply(kubectl: Kubectl, items: list[Json]) -> None:
    def obstacle() -> str | None:
        answer = kubectl.on(items, *_APPLY, check=False)
        # A new namespace gets its default account a moment later.
        if not answer.ok and 'serviceaccount "default" not found' not in answer.stderr:
            raise _refusal(answer, items)
        return None if answer.ok else answer.tail()

    if reason := commands.wait(obstacle, timeout=20):
        raise PortsideError(reason)


def _refusal(answer: commands.Result, items: list[Json]) -> PortsideError:
    return PortsideError(f"The API server refuses: {objects.without_secrets(answer.tail(), items)}")


def _report(result: Plan, item: Json, outcome: str, before: str = "", after: str = "") -> None:
    _, kind, name, namespace = objects.identity(item)
    result.result["objects"].append({"kind": kind, "name": name, "namespace": namespace or None, "result": outcome})
    if outcome != "unchanged":
        result.change(f"{objects.label(item)} {outcome}", before=before, after=after)
