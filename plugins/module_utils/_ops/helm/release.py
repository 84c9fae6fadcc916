"""Bring one release to its chart and values, and back to its last good revision if that fails.

helm applies and runs the hooks. The wait is ours: it ends early at an image that does not exist, and it reads the
pods' events and logs before the rollback removes them.
"""

from __future__ import annotations

import json
import re
from contextlib import suppress
from functools import cached_property, partial

from ..._host.helm import chart_sources, stored_releases
from ..._host.helm.helm import Helm, is_working_on
from ..._host.kube.kubectl import Kubectl
from ..._host.system import commands, timeouts
from ..._model.base import documents
from ..._model.base.errors import PortsideError, about
from ..._model.base.values import Json, option
from ..._model.helm import charts, hidden_values, revisions
from ..._model.helm.charts import Chart
from ..._model.helm.revisions import INPUTS, READY, TRIED, Revision
from ..._model.kube import objects, readiness
from ..._model.proxy import mirrors
from ..kube import evidence, kube_apply, namespaces, waiting
from ..node import registry_mirrors
from ..plan import Options, Plan
from ..proxy import node_proxy
from . import release_checks

_UNKNOWN_KIND = re.compile(r"no matches for kind|ensure CRDs are installed")


class Release:
    """If it `needs_helm`, `prepare` comes before `converge`."""

    def __init__(self, kubectl: Kubectl, chart: Chart, options: Options) -> None:
        self._kubectl, self._options, self.chart = kubectl, options, chart
        self._timeout = kube_apply.wait_seconds(options)
        self.last = revisions.installed(self._history())
        # What it will consist of. Until `prepare` knows better, what it does now.
        self.objects = self._placed(self.last.objects(with_definitions=False)) if self.last else []
        self._is_current = bool(self.last and self.last.is_made_of(chart.digest))
        # Pods and Jobs may be cleaned up once they have finished.
        lasting = [item for item in self.objects if self._is_current and item["kind"] not in ("Pod", "Job")]
        self._live = kube_apply.observe(kubectl, lasting)[0]
        self._missing = [item for item, twin in zip(lasting, objects.pair(lasting, self._live)) if twin is None]
        self._rendered: Revision | None = None

    @property
    def reference(self) -> Json:
        return revisions.reference(self.chart.release, self.chart.namespace)

    @property
    def needs_helm(self) -> bool:
        return not self._is_current or bool(self._missing or (self.last and self.last.is_unproven))

    def prepare(self, helm: Helm) -> None:
        """Fetch the chart, and have helm render it."""
        self._helm = helm
        if self._is_current and not self._missing:
            return
        given = option(self._options, "registry_mirrors", mirrors.for_registries)
        try:
            settings = node_proxy.for_one_call(self._options)
            self._path = chart_sources.fetch(
                helm, self.chart, settings, registry_mirrors.stored() if given is None else given
            )
        except PortsideError as error:
            raise PortsideError(f"{self.chart.title}: {error}") from None
        # helm refuses even a dry run of an upgrade while a revision is unfinished.
        is_install = self._is_install or bool(self.last and self.last.is_unfinished)
        try:
            self._rendered = Revision(
                json.loads(self._run(is_install, "--dry-run=server", "--take-ownership", "--output=json"))
            )
        except PortsideError as error:
            if not (is_install and _UNKNOWN_KIND.search(str(error))):
                raise self._masked(error) from None
        if self._rendered:
            if self.chart.version and not charts.is_same_version(self.chart.version, self._rendered.version):
                raise PortsideError(
                    f"{self.chart.chart} has the version {self._rendered.version}, not {self.chart.version}."
                )
            self.objects = self._placed(self._rendered.objects())

    def converge(self, result: Plan) -> None:
        with result.on_failure(self._raise_masked):
            if not self.needs_helm:
                self._report(result, self.objects, self.objects)
                result.returns["revision"] = self.last and self.last.number
                if self._timeout is not None and not _are_ready(self._live):
                    result.then(partial(waiting.until_ready, self._kubectl, self.objects, self._timeout))
            elif self._is_current and not self._missing:
                result.change(f"wait for {self.chart.title}, which an earlier run has not seen ready")
                with result.on_failure(partial(self._roll_back, self._last_good(), False)):
                    result.then(partial(self._confirm, result))
            else:
                try:
                    self._plan_change(result)
                except PortsideError as error:
                    self._raise_masked(error)

    def _plan_change(self, result: Plan) -> None:
        chart, last, rendered = self.chart, self.last, self._rendered
        # helm compares with the deployed revision, and with the last one only if there is none.
        base = (
            None if self._is_install else next((each for each in self._whole[::-1] if each.status == "deployed"), last)
        )
        old = self._placed(base.objects()) if base else []
        takes_over = False
        namespaces.ensure(result, self._kubectl, chart.namespace)
        if rendered:
            is_on_server = self._applies_on_server(None if self._is_install else last)
            takes_over = release_checks.check(
                result, self._kubectl, chart, old, self.objects, is_on_server, self._options
            )
        else:
            result.not_checked.append(f"{chart.title}: the cluster does not have the definitions of its kinds yet")
        if last and last.is_unfinished:
            summary = f"end revision {last.number} of {chart.title}, which is still {last.status}"
            result.change(summary, self._end_unfinished)
        name = rendered.chart if rendered else f"{chart.chart} {chart.version}".strip()
        before, after = hidden_values.diff(base.values if base else {}, rendered.values if rendered else chart.values)
        result.change(
            f"install {chart.title}, of the chart {name}"
            if self._is_install
            else f"upgrade {chart.title} to the chart {name}",
            before=f"chart: {base.chart}\n{before}" if base else "",
            after=f"chart: {name}\n{after}",
        )
        self._report(result, old, self.objects)
        result.not_checked.append(f"whether {chart.title} gets ready")
        with result.on_failure(partial(self._roll_back, self._last_good(), True)):
            result.then(partial(self._apply, takes_over))
            result.then(partial(self._confirm, result))

    def _report(self, result: Plan, old: list[Json], new: list[Json]) -> None:
        """Name each object, with no diff, which would show the values."""
        before = {objects.identity(item): item for item in old if item not in self._missing}
        for item in new:
            twin = before.pop(objects.identity(item), None)
            kube_apply.report(result, item, "created" if twin is None else "unchanged" if twin == item else "updated")
        for item in (each for each in before.values() if not revisions.is_kept(each)):
            kube_apply.report(result, item, "deleted")

    def _history(self, is_whole: bool = False) -> list[Revision]:
        return stored_releases.history(self._kubectl, self.chart.release, self.chart.namespace, is_whole)

    @cached_property
    def _whole(self) -> list[Revision]:
        """The history as of the plan."""
        return self._history(is_whole=True)

    @property
    def _is_install(self) -> bool:
        """Also after an install that has failed, so that the chart's hooks for an install run."""
        return self.last is None or not any(each.was_deployed for each in self._whole)

    def _placed(self, items: list[Json]) -> list[Json]:
        return namespaces.placed(self._kubectl, items, self.chart.namespace)

    def _last_good(self) -> Revision | None:
        """The revision to go back to. One that an earlier run gave up on may have got ready since."""
        for each in (each for each in self._whole[::-1] if each.was_deployed and self.last):
            if not each.is_unproven:
                return each
            if each.status == "deployed" and not self._is_current:
                awaited = list(filter(readiness.is_awaited, self._placed(each.objects(with_definitions=False))))
                if _are_ready(kube_apply.observe(self._kubectl, awaited)[0]):
                    return each
        return None

    def _applies_on_server(self, revision: Revision | None) -> bool:
        return self._helm.version >= (4,) and (revision is None or revision.applies_on_server)

    def _run(self, is_install: bool, *options: str) -> str:
        verb, reuse = ("install", "--replace") if is_install else ("upgrade", "--reset-values")
        values = documents.dump(self.chart.values)
        return self._call(verb, self.chart.release, self._path, reuse, "--values=-", *options, stdin=values)

    def _call(self, *arguments: str, stdin: str = "") -> str:
        seconds = self._options["wait_timeout"]
        own = (f"--namespace={self.chart.namespace}", f"--timeout={timeouts.duration(seconds)}")
        # Each hook has that time to itself.
        return self._helm.run(*arguments, *own, stdin=stdin, timeout=3 * seconds + 120)

    def _end_unfinished(self) -> None:
        def obstacle() -> str | None:
            return "a helm on this host still works on it" if is_working_on(self.chart.release) else None

        commands.wait_or_fail(obstacle, self._options["wait_timeout"], f"{self.chart.title} is not free")
        for each in self._history()[-1:]:
            if each.is_unfinished:
                stored_releases.mark_failed(self._kubectl, each, "Interrupted")

    def _apply(self, takes_over: bool) -> None:
        # A helm that has outlived a killed run may have finished its install since the plan.
        history = self._history(is_whole=True)
        last = revisions.installed(history)
        is_install = last is None or not any(each.was_deployed for each in history)
        number = history[-1].number + 1 if history else 1
        self._run(
            is_install,
            f"--labels={INPUTS}={self.chart.digest},{TRIED}={number}",
            *["--take-ownership"] * takes_over,
            # As with our own objects, a field that somebody has edited is overwritten.
            *["--force-conflicts"] * self._applies_on_server(None if is_install else last),
        )

    def _confirm(self, result: Plan) -> None:
        new = self._history()[-1]
        if self._timeout is not None:
            waiting.until_ready(self._kubectl, self._placed(new.objects()), self._timeout)
        stored_releases.label(self._kubectl, new, {READY: new.digest})
        result.returns["revision"] = new.number

    def _roll_back(self, good: Revision | None, is_new: bool, error: PortsideError) -> None:
        """`is_new` says that this run was to make a revision, which helm may have refused before it stored one."""
        failed = next(iter(self._history()[-1:]), None)
        if failed is None or (is_new and self._whole and failed.number == self._whole[-1].number):
            raise PortsideError(f"{self.chart.title} was not changed: {error}")
        said = str(error) if failed.status == "deployed" else "\n".join([str(error), *self._evidence(failed)])
        if good is None:
            raise PortsideError(f"{self.chart.title} has no good revision to go back to, and stays as it is: {said}")
        with about(
            f"The upgrade of {self.chart.title} failed: {said}\nRevision {good.number} does not come back either"
        ):
            if failed.status != "failed":
                stored_releases.mark_failed(self._kubectl, failed, "Not ready")
            self._call(
                "rollback", self.chart.release, str(good.number), *["--force-conflicts"] * self._applies_on_server(good)
            )
            if self._timeout is not None:
                restored = self._placed(good.objects(with_definitions=False))
                waiting.replace_stuck_pods(self._kubectl, restored)
                waiting.until_ready(self._kubectl, restored, self._timeout)
        raise PortsideError(f"The upgrade of {self.chart.title} was rolled back to revision {good.number}: {said}")

    def _evidence(self, failed: Revision) -> list[str]:
        """Why the hooks and workloads of a revision that helm has given up on are not ready."""
        awaited = filter(readiness.is_awaited, self._placed([*failed.hooks(), *failed.objects(with_definitions=False)]))
        live = kube_apply.observe(self._kubectl, list(awaited))[0]
        return evidence.about(self._kubectl, [item for item in live if not _are_ready([item])])

    def _masked(self, error: PortsideError) -> PortsideError:
        names = {self.chart.release, self.chart.namespace, *(item["metadata"]["name"] for item in self.objects)}
        return PortsideError(hidden_values.masked(str(error), self.chart.values, names))

    def _raise_masked(self, error: PortsideError) -> None:
        raise self._masked(error) from None


def _are_ready(live: list[Json]) -> bool:
    with suppress(PortsideError):  # one has failed
        return not any(map(readiness.pending, filter(readiness.is_awaited, live)))
    return False
