"""Apply or delete objects, and report only what really changes."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from ..._host.kube import kustomize, manifest_files
from ..._host.kube.kubectl import APPLY, Kubectl, parse
from ..._host.proxy import web
from ..._host.system import commands
from ..._model.base import addresses, limits, masking, urls
from ..._model.base.errors import PortsideError, about
from ..._model.base.outcomes import Failure
from ..._model.base.values import Json, dig, option
from ..._model.kube import image_uses, objects
from ..._model.ports import service_ports
from ..._model.proxy.proxy import ProxySettings
from ..._model.releases import versions
from ..plan import Options, Plan
from ..ports.kept_ports import KeptPorts
from ..proxy import node_proxy
from . import namespaces, unenforced, waiting

# The objects that exist, and the wanted ones of a kind that the server does not know.
Observed = tuple[list[Json], list[Json]]
_REVISION = ("metadata", "resourceVersion")
_DRY_RUN = (*APPLY, "--dry-run=server")
# What a dry run says about the object itself, as against something that the same run would create first.
_INVALID = re.compile(r"is invalid|Invalid value|typed patch object|strict decoding|BadRequest")
# A new namespace gets its default account a moment later, and a new webhook its pod.
_PASSING = re.compile(r'serviceaccount "default" not found|failed calling webhook')


def plan(options: Options) -> Plan:
    def planner(result: Plan) -> None:
        wanted = read(options, node_proxy.for_one_call(options), options["recursive"])
        if "://" not in (options["src"] or "://") and not options["kustomization"]:
            result.warnings += manifest_files.left_out(options["src"].strip(), options["recursive"])
        if namespace and options["state"] == "absent":
            wanted = namespaces.placed(kubectl, wanted, namespace)
        else:
            wanted = namespaces.plan_for(result, kubectl, wanted, namespace)
        result.warnings += objects.given_twice(wanted)
        if options["state"] != "absent":
            unenforced.check(result, kubectl, wanted)
        (delete if options["state"] == "absent" else converge)(result, kubectl, wanted, wait_seconds(options))

    kubectl, namespace = Kubectl(options["kubeconfig"]), option(options, "namespace", addresses.namespace)
    return once_there_is_a_cluster(kubectl, "apply the objects", planner)


def read(source: Options, settings: ProxySettings, recursive: bool = False) -> list[Json]:
    """The objects of a `src`, a `definition`, or a `kustomization` that the controller has packed."""
    if source.get("kustomization"):
        wanted = kustomize.build_packed(source["kustomization"], settings)
    elif source.get("src") is None:
        with about("definition"):
            wanted = objects.read(source.get("definition"))
    else:
        wanted = load(source["src"], settings, recursive=recursive)
    if not wanted:
        raise PortsideError(f"{'src' if source.get('definition') is None else 'definition'}: there is no object in it.")
    return wanted


def read_entry(entry: Json, options: Options) -> list[Json]:
    """The objects of an entry of the inventory. With an offline bundle, their pods start from the nodes' images."""
    wanted = read(entry, node_proxy.for_one_call(options))
    return image_uses.without_default_pulls(wanted) if options["offline_bundle"] else wanted


def wait_seconds(options: Options) -> int | None:
    """How many seconds to wait for the objects, or None for not at all."""
    return int(options["wait_timeout"]) if options["wait"] else None


def once_there_is_a_cluster(kubectl: Kubectl, summary: str, planner: Callable[[Plan], None]) -> Plan:
    """Plan now if there is a cluster, or else during the run.

    Check mode on bare hosts has none, as nothing has built it.
    """
    result = Plan(returns={"objects": [], "node_ports": []})
    if kubectl.has_cluster:
        planner(result)
    else:
        result.then(kubectl.require_cluster)
        result.later(summary, f"there is no cluster at {kubectl.kubeconfig} yet", planner)
    return result


def load(source: str, settings: ProxySettings, digest: str | None = None, recursive: bool = False) -> list[Json]:
    """The objects in a file, a folder or at a URL."""
    source = source.strip()
    if "://" not in source:
        if not digest and (folder := kustomize.folder_of(source)):
            return kustomize.build(folder, settings)
        return manifest_files.read(source, recursive, digest)
    return manifest_files.parse(urls.public(source), web.fetch(source, settings, limits.MAX_BYTES), digest)


def load_release(title: str, source: str, options: Options) -> list[Json]:
    """The objects of a published manifest, checked against the option `checksum`."""
    if bundle := options.get("offline_bundle"):  # the controller has compared the checksum
        if source not in bundle["manifests"]:
            raise PortsideError(f"the offline bundle lacks {urls.public(source)}. Apply that file by hand.")
        return manifest_files.parse(source, bundle["manifests"][source].encode())
    try:
        return load(source, node_proxy.for_one_call(options), option(options, "checksum", versions.sha256))
    except Failure as error:
        if error.outcome != "404":
            raise
        raise PortsideError(f"{title} is not published. {error}") from None


def converge(
    result: Plan, kubectl: Kubectl, wanted: list[Json], timeout: int | None, observed: Observed | None = None
) -> None:
    """Apply the objects that would change, and wait for them unless `timeout` is None."""
    wanted, ports = objects.distinct(map(objects.for_apply, wanted)), KeptPorts(result, kubectl)
    live, unknown = observed or observe(kubectl, wanted)
    wanted = ports.filled_in(wanted, live)
    ports.report(wanted, are_applied=False)
    # Namespaces and definitions come first, as the other objects cannot exist without them.
    first = [item for item in wanted if item["kind"] in ("Namespace", objects.DEFINITION)]
    rest = [item for item in wanted if item["kind"] not in ("Namespace", objects.DEFINITION)]
    changing_first = _plan_each(result, kubectl, first, live)

    definitions = [item for item in changing_first if item["kind"] == objects.DEFINITION]
    redefined = {objects.defined_kind(item) for item in definitions}
    undefined = [item for item in unknown if objects.group_kind(item) not in redefined]
    waiting_for_kind = undefined + [item for item in rest if objects.group_kind(item) in redefined]
    for item in waiting_for_kind:
        result.not_checked.append(f"{objects.label(item)}: the cluster does not have this definition of its kind yet")
    deferred = {objects.identity(item) for item in waiting_for_kind} | ports.held_up
    for item in (each for each in rest if objects.identity(each) in deferred):
        report(result, item, "applied", after=objects.shown(item))
    known = [item for item in rest if objects.identity(item) not in deferred]
    changing, recreated = _plan_with_recreation(result, kubectl, known, live, ports)
    changing_now = {objects.identity(item) for item in changing} | deferred

    result.then(partial(_apply, kubectl, undefined))  # fails before anything else is touched
    result.then(partial(_apply, kubectl, changing_first))
    result.then(partial(waiting.until_ready, kubectl, definitions, 60))
    for item, twin in recreated:
        report(result, twin, "recreated", objects.shown(twin), objects.shown(item))
        result.then(partial(ports.recreate, item, twin))
    now = [item for item in rest if objects.identity(item) in changing_now]
    result.then(partial(ports.apply, now, partial(_apply, kubectl)))
    result.then(partial(ports.report, wanted))
    if timeout is not None:
        result.then(partial(waiting.until_ready, kubectl, wanted, timeout))


def delete(result: Plan, kubectl: Kubectl, wanted: list[Json], timeout: int | None) -> None:
    """Delete those of the objects that exist, the last one first."""
    live = observe(kubectl, objects.distinct(wanted))[0][::-1]
    for item in live:
        report(result, item, "deleted", before=objects.shown(item))
    waits = "--wait=false" if timeout is None else f"--timeout={timeout}s"
    references = [objects.reference(item) for item in live]
    result.then(partial(kubectl.on, references, "delete", "--ignore-not-found", waits, timeout=(timeout or 0) + 120))


def observe(kubectl: Kubectl, wanted: list[Json]) -> Observed:
    answer = kubectl.lookup(wanted, check=False)
    if answer.ok:
        return parse(answer), []
    kinds = set(re.findall(r'no matches for kind "([^"]+)" in version "([^"]+)"', answer.stderr))
    known = [item for item in wanted if (item["kind"], item["apiVersion"]) not in kinds]
    unknown = [item for item in wanted if (item["kind"], item["apiVersion"]) in kinds]
    if not unknown:
        raise PortsideError(f"cannot read from the cluster at {kubectl.kubeconfig}: {answer.tail(1)}")
    return parse(kubectl.lookup(known)), unknown


def try_on_server(result: Plan, kubectl: Kubectl, items: list[Json], *options: str) -> None:
    """Refuse the objects if the API server's dry run finds fault with one of them itself."""
    if not (answer := kubectl.on(items, *_DRY_RUN, *options, check=False)).ok:
        if _INVALID.search(answer.stderr):
            raise _refusal(answer, items)
        result.not_checked.append("whether the API server accepts the new objects that depend on other new ones")


def _plan_with_recreation(
    result: Plan, kubectl: Kubectl, wanted: list[Json], live: list[Json], ports: KeptPorts
) -> tuple[list[Json], list[tuple[Json, Json]]]:
    """The objects that would change, and each Service that cannot, with its live twin."""
    try:
        return _plan_each(result, kubectl, wanted, live), []
    except PortsideError:
        existing = [(item, twin) for item, twin in zip(wanted, objects.pair(wanted, live)) if twin]
        recreated = [pair for pair in existing if service_ports.is_service(pair[0]) and ports.must_be_recreated(*pair)]
        if not recreated:
            raise
    others = [item for item in wanted if all(item is not service for service, _ in recreated)]
    return _plan_each(result, kubectl, others, live), recreated


def _plan_each(result: Plan, kubectl: Kubectl, wanted: list[Json], live: list[Json]) -> list[Json]:
    """Report each object, and return those that would change."""
    twins = objects.pair(wanted, live)
    new = [item for item, twin in zip(wanted, twins) if twin is None]
    existing = [(item, twin) for item, twin in zip(wanted, twins) if twin is not None]
    try_on_server(result, kubectl, new)
    versions = _dry_run(kubectl, existing)
    for item in new:
        report(result, item, "created", after=objects.shown(item))
    changing = list(new)
    for (item, _), (before, after) in zip(existing, versions):
        if objects.comparable(before) == objects.comparable(after):
            report(result, before, "unchanged")
        else:
            report(result, before, "updated", objects.shown(before), objects.shown(after, before))
            changing.append(item)
    return changing


def _dry_run(kubectl: Kubectl, existing: list[tuple[Json, Json]]) -> list[tuple[Json, Json]]:
    """Each object as it is and as it would be, from one revision: controllers write to them in between."""
    wanted, before = [item for item, _ in existing], [twin for _, twin in existing]
    for _ in range(3):
        answer = kubectl.on(wanted, *_DRY_RUN, "--output=json", check=False)
        if not answer.ok:
            raise _refusal(answer, wanted)
        pairs = list(zip(before, parse(answer)))
        differing = [(old, new) for old, new in pairs if objects.comparable(old) != objects.comparable(new)]
        if all(dig(old, *_REVISION) == dig(new, *_REVISION) for old, new in differing):
            break
        before = [fresh or old for old, fresh in zip(before, objects.pair(before, parse(kubectl.lookup(before))))]
    return pairs


def _apply(kubectl: Kubectl, items: list[Json]) -> None:
    def obstacle() -> str | None:
        answer = kubectl.on(items, *APPLY, check=False)
        if not answer.ok and not _PASSING.search(answer.stderr):
            raise _refusal(answer, items)
        return None if answer.ok else str(_refusal(answer, items))

    if reason := commands.wait(obstacle, timeout=90):
        raise PortsideError(reason)


def _refusal(answer: commands.Result, items: list[Json]) -> PortsideError:
    return PortsideError(f"The API server refuses: {masking.text(answer.tail(), masking.secrets_in(list(items)))}")


def report(result: Plan, item: Json, outcome: str, before: str = "", after: str = "") -> None:
    _, kind, name, namespace = objects.identity(item)
    entry = {"kind": kind, "name": name, "namespace": namespace or None, "result": outcome}
    result.returns.setdefault("objects", []).append(entry)
    if outcome != "unchanged":
        result.change(f"{objects.label(item)} {outcome}", before=before, after=after)
