"""One release: what the cluster has of it, what its chart makes of it, and the plan that leads there."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial

from ..._host.helm import stored_releases
from ..._host.helm.helm import Helm
from ..._host.kube.kubectl import Kubectl
from ..._model.base.errors import PortsideError
from ..._model.base.values import Json
from ..._model.helm import hidden_values, revisions
from ..._model.helm.charts import Chart
from ..._model.helm.revisions import Revision
from ..._model.kube import objects, readiness
from ..kube import kube_apply, namespaces, unenforced, waiting
from ..plan import Options, Plan
from . import release_checks
from .rollout import Rollout


class Release:
    """A release of the cluster, and its chart. If it `needs_helm`, call `prepare` before `converge`."""

    def __init__(self, kubectl: Kubectl, chart: Chart, options: Options) -> None:
        self._kubectl, self._options, self.chart = kubectl, options, chart
        self.last = revisions.installed(stored_releases.history(kubectl, chart.release, chart.namespace))
        # What it will consist of. Until `prepare` knows better, what it does now.
        self.objects = self._placed(self.last.objects(with_definitions=False)) if self.last else []
        self._rendered: Revision | None = None
        is_current = bool(self.last and self.last.is_made_of(chart.digest))
        # Pods and Jobs may be cleaned up once they have finished.
        lasting = [item for item in self.objects if is_current and item["kind"] not in ("Pod", "Job")]
        self._live = kube_apply.observe(kubectl, lasting)[0]
        self._missing = [item for item, twin in zip(lasting, objects.pair(lasting, self._live)) if twin is None]
        self._needs_revision = not is_current or bool(self._missing)

    @property
    def needs_helm(self) -> bool:
        return self._needs_revision or bool(self.last and self.last.is_unproven)

    @property
    def reference(self) -> Json:
        return revisions.reference(self.chart.release, self.chart.namespace)

    @property
    def references(self) -> list[Json]:
        """The release, its objects, and the definitions that its chart brings beside them."""
        known = self._rendered or self.last
        return [self.reference, *map(objects.reference, self.objects), *(known.definitions() if known else [])]

    def prepare(self, helm: Helm) -> None:
        """Fetch the chart, and have helm render it."""
        self._rollout = Rollout(self._kubectl, helm, self.chart, self._options)
        if self._needs_revision:
            self._rollout.fetch()
            try:
                # helm refuses even a dry run of an upgrade while a revision is unfinished.
                self._rendered = self._rollout.render(self._is_install or bool(self.last and self.last.is_unfinished))
            except PortsideError as error:
                raise self._masked(error) from None
            self.objects = self._placed(self._rendered.objects())

    def converge(self, result: Plan, recorded: Sequence[Json] = ()) -> None:
        """Plan the release. `recorded` has the inventory's own objects, each with its uid if we have made it."""

        def mask(error: PortsideError) -> None:
            raise self._masked(error) from None

        with result.on_failure(mask):
            if self._rendered:
                try:
                    self._plan_revision(result, self._rendered, recorded)
                except PortsideError as error:
                    mask(error)
            elif self.needs_helm:
                result.change(f"wait for {self.chart.title}, which an earlier run has not seen ready")
                with result.on_failure(partial(self._rollout.roll_back, self._last_good(), None, [])):
                    result.then(partial(self._rollout.confirm, result))
            else:
                self._report(result, self.objects, self.objects)
                result.returns["revision"] = self.last and self.last.number
                if (timeout := kube_apply.wait_seconds(self._options)) is not None and not readiness.are_ready(
                    self._live
                ):
                    result.then(partial(waiting.until_ready, self._kubectl, self.objects, timeout))

    def _plan_revision(self, result: Plan, rendered: Revision, recorded: Sequence[Json]) -> None:
        chart, last = self.chart, self.last
        # Revisions that have failed since the last deployed one have made objects too.
        since = revisions.since_deployed(self._history)
        old = objects.distinct(item for each in since for item in self._placed(each.objects()))
        listed = set(map(objects.identity, recorded)) - set(map(objects.identity, self.objects))
        moved = [item for item in old if objects.identity(item) in listed]
        old = [item for item in old if objects.identity(item) not in listed]
        choice = self._options.get("unenforced_policies", unenforced.WARN)
        unenforced.check(result, self._kubectl, [*self.objects, *self._placed(rendered.hooks())], choice)
        namespaces.ensure(result, self._kubectl, chart.namespace)
        going = release_checks.going(self._kubectl, chart, old, self.objects, self._options["allow_irreversible"])
        is_on_server = self._rollout.applies_on_server(None if self._is_install else last)
        taken = release_checks.taken_over(result, self._kubectl, chart, self.objects, recorded, is_on_server)
        if last and last.is_unfinished:
            summary = f"end revision {last.number} of {chart.title}, which is still {last.status}"
            result.change(summary, self._rollout.end_unfinished)
        before, after = hidden_values.diff(since[0].values if since else {}, chart.values)
        result.change(
            f"install {chart.title}, of the chart {rendered.chart}"
            if self._is_install
            else f"upgrade {chart.title} to the chart {rendered.chart}",
            before=f"chart: {since[0].chart}\n{before}" if since else "",
            after=f"chart: {rendered.chart}\n{after}",
        )
        self._report(result, [*old, *map(objects.reference, taken)], self.objects)
        result.not_checked.append(f"whether {chart.title} gets ready")
        newest = self._history[-1].number if self._history else 0
        with result.on_failure(partial(self._rollout.roll_back, self._last_good(), newest, taken)):
            result.then(partial(self._rollout.apply, bool(taken), moved, going))
            result.then(partial(self._rollout.confirm, result))

    def _report(self, result: Plan, old: list[Json], new: list[Json]) -> None:
        """Name each object, with no diff, which would show the values."""
        before = {objects.identity(item): item for item in old if item not in self._missing}
        for item in new:
            twin = before.pop(objects.identity(item), None)
            kube_apply.report(result, item, "created" if twin is None else "unchanged" if twin == item else "updated")
        for item in (each for each in before.values() if not revisions.is_kept(each)):
            kube_apply.report(result, item, "deleted")

    @cached_property
    def _history(self) -> list[Revision]:
        """All of it, as of the plan."""
        return stored_releases.history(self._kubectl, self.chart.release, self.chart.namespace, is_whole=True)

    @property
    def _is_install(self) -> bool:
        return revisions.needs_install(self._history)

    def _placed(self, items: list[Json]) -> list[Json]:
        return objects.distinct(namespaces.placed(self._kubectl, items, self.chart.namespace))

    def _last_good(self) -> Revision | None:
        """The revision to go back to. One that an earlier run gave up on may have got ready since."""
        for each in (each for each in self._history[::-1] if each.was_deployed and self.last):
            if not each.is_unproven:
                return each
            if each.status == "deployed" and self._needs_revision:
                awaited = list(filter(readiness.is_awaited, self._placed(each.objects(with_definitions=False))))
                if readiness.are_ready(kube_apply.observe(self._kubectl, awaited)[0]):
                    return each
        return None

    def _masked(self, error: PortsideError) -> PortsideError:
        hooks = self._rendered.hooks() if self._rendered else []
        names = {part for item in (self.reference, *self.objects, *hooks) for part in objects.identity(item)}
        return PortsideError(hidden_values.masked(str(error), self.chart.values, names))
