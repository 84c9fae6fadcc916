"""Install, upgrade or uninstall a release. One that is as wanted needs neither helm nor its chart."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from ..._host.helm import stored_releases
from ..._host.helm.helm import Helm
from ..._host.kube import packed_files
from ..._host.kube.kubectl import Kubectl
from ..._host.system import timeouts
from ..._model.base import addresses
from ..._model.base.errors import PortsideError, about, setting
from ..._model.base.values import Json, option, required
from ..._model.helm import charts, revisions
from ..._model.helm.charts import Chart
from ..._model.helm.revisions import Revision
from ..._model.kube import objects
from ..kube import kube_apply, namespaces
from ..plan import Options, Plan
from . import helm_program
from .release import Release


def plan(options: Options) -> Plan:
    kubectl = Kubectl(options["kubeconfig"])

    def planner(result: Plan) -> None:
        if options["state"] == "present":
            release = Release(kubectl, chart_of(options), options)
            once_prepared(result, [release], options, release.converge)
            return
        name = option(options, "release", charts.release_name) or charts.entry(options)["release"]
        namespace = option(options, "namespace", addresses.namespace) or "default"
        if last := revisions.installed(stored_releases.history(kubectl, name, namespace)):
            lost = [objects.label(item) for item in deleted_with(kubectl, last) if objects.holds_data(item)]
            if lost and not options["allow_irreversible"]:
                raise PortsideError(
                    f"uninstalling {namespace}/{name} deletes {', '.join(lost)}, with the data. "
                    f"To go ahead, set {setting('allow_irreversible')}: true."
                )
            uninstall(result, kubectl, [last], options)

    if options["state"] == "present":
        charts.entry(options)  # a mistake shows also where there is no cluster yet
    return kube_apply.once_there_is_a_cluster(kubectl, "install the release", planner)


def chart_of(given: Options) -> Chart:
    """Parse the fields of a chart. A folder or an archive that the controller has not sent is read on this host."""
    fields = charts.entry(given)
    with about("chart"):
        packed = given.get("files") or (packed_files.of_chart(fields["chart"]) if charts.is_local(fields) else {})
    return Chart(**fields, values=required(given, "values", charts.merged_values), files=packed)


def once_prepared(result: Plan, releases: Sequence[Release], options: Options, planner: Callable[[Plan], None]) -> None:
    """Call the planner when each of these releases knows what it will consist of."""

    def with_helm(inner: Plan, helm: Helm) -> None:
        for release in changing:
            release.prepare(helm)
        planner(inner)

    if changing := [release for release in releases if release.needs_helm]:
        helm_program.plan_with(result, options, with_helm)
    else:
        planner(result)


def deleted_with(kubectl: Kubectl, last: Revision) -> list[Json]:
    """The objects that go with the release."""
    items = namespaces.placed(kubectl, last.objects(), last.record["namespace"])
    return [item for item in items if not revisions.is_kept(item)]


def uninstall(result: Plan, kubectl: Kubectl, releases: Sequence[Revision], options: Options) -> None:
    """Plan to uninstall these releases, in this order."""

    def planner(inner: Plan, helm: Helm) -> None:
        for last in releases:
            name, namespace, seconds = last.record["name"], last.record["namespace"], options["wait_timeout"]
            arguments = ("uninstall", name, f"--namespace={namespace}", f"--timeout={timeouts.duration(seconds)}")
            run = partial(helm.run, *arguments, *["--wait"] * options["wait"], timeout=3 * seconds + 120)
            inner.change(f"uninstall the release {namespace}/{name}, of the chart {last.chart}", run)
            for item in deleted_with(kubectl, last):
                kube_apply.report(inner, item, "deleted")

    if releases:
        helm_program.plan_with(result, options, planner)
