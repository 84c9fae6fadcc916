"""Apply one entry of portside_manifests, and keep a record of what it makes."""

from __future__ import annotations

from functools import partial

from ..._host.kube.kubectl import Kubectl
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from ..._model.kube import objects
from ..helm import helm_release
from ..helm.release import Release
from ..kube import kube_apply, namespaces, unenforced, waiting
from ..plan import Options, Plan
from . import ownership, unserved


def plan(options: Options) -> Plan:
    kubectl, entry = Kubectl(options["kubeconfig"]), options["manifest"]

    def planner(result: Plan) -> None:
        with result.on_failure(partial(_explain, kubectl)):
            if "chart" in entry:
                release = Release(kubectl, helm_release.chart_of(entry), options)
                helm_release.once_prepared(result, [release], options, partial(_plan_release, kubectl, release))
            else:
                _plan_objects(result, kubectl, entry, options)

    return kube_apply.once_there_is_a_cluster(kubectl, f"apply {options['label']}", planner)


def _plan_objects(result: Plan, kubectl: Kubectl, entry: Json, options: Options) -> None:
    wanted = kube_apply.read_entry(entry, options)
    wanted = namespaces.plan_for(result, kubectl, wanted, entry.get("namespace"))
    result.warnings += objects.given_twice(wanted)
    wanted = objects.distinct(wanted)
    unenforced.check(result, kubectl, wanted, options["unenforced_policies"])
    observed = kube_apply.observe(kubectl, wanted)
    twins = objects.pair(wanted, observed[0])
    result.returns["applied"] = [objects.reference(twin or item) for item, twin in zip(wanted, twins)]
    ours = ownership.before_applying(result, kubectl, wanted, observed[0])
    kube_apply.converge(result, kubectl, wanted, None, observed)
    if result.changes:
        result.then(partial(ownership.after_applying, kubectl, ours))
    result.then(partial(waiting.until_ready, kubectl, wanted, options["wait_timeout"]))


def _plan_release(kubectl: Kubectl, release: Release, result: Plan) -> None:
    result.returns["applied"] = release.references
    converge_release(result, kubectl, release)


def converge_release(result: Plan, kubectl: Kubectl, release: Release) -> None:
    """Converge a release of the inventory, with its record."""
    live = [release.last.as_object()] if release.last else []
    ours = ownership.before_applying(result, kubectl, [release.reference], live)
    if release.needs_helm and live:  # an install that has failed starts anew
        result.then(partial(ownership.expect_new, kubectl, ours))
    record = ownership.recorded(kubectl) if release.needs_helm else {}
    release.converge(result, list(record.values()))
    if release.needs_helm:
        result.then(partial(ownership.after_applying, kubectl, ours))
        # The objects that it has taken over are pruned with the release from now on.
        result.then(partial(ownership.forget, kubectl, record.keys() & set(map(ownership.key_of, release.objects))))


def _explain(kubectl: Kubectl, error: PortsideError) -> None:
    if "PersistentVolumeClaim" in str(error) and (claims := unserved.claims(kubectl)):
        raise PortsideError(str(error), *claims)
