"""What is done to a release: render it, make a revision, wait for that, and go back if it fails.

helm applies and runs the hooks. The wait is ours: it ends early at an image that does not exist, and it reads the
pods' events and logs before the rollback removes them.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from ..._host.helm import chart_sources, stored_releases
from ..._host.helm.helm import Helm, is_working_on
from ..._host.kube.kubectl import Kubectl
from ..._host.system import commands, timeouts
from ..._model.base import documents, scalars
from ..._model.base.errors import PortsideError, about
from ..._model.base.values import Json, option
from ..._model.helm import charts, revisions
from ..._model.helm.charts import Chart
from ..._model.helm.revisions import INPUTS, READY, TRIED, Revision
from ..._model.kube import objects, readiness
from ..._model.proxy import mirrors
from ..kube import evidence, kube_apply, namespaces, waiting
from ..node import registry_mirrors
from ..plan import Options, Plan
from ..proxy import node_proxy

_UNKNOWN_KIND = re.compile(r"no matches for kind|ensure CRDs are installed")


class Rollout:
    """Runs helm for one release. Call `fetch` before `render` or `apply`."""

    def __init__(self, kubectl: Kubectl, helm: Helm, chart: Chart, options: Options) -> None:
        self._kubectl, self._helm, self._chart, self._options = kubectl, helm, chart, options
        self._timeout = kube_apply.wait_seconds(options)

    def fetch(self) -> None:
        given = option(self._options, "registry_mirrors", mirrors.for_registries)
        settings = node_proxy.for_one_call(self._options)
        with about(self._chart.title):
            registries = registry_mirrors.stored() if given is None else given
            self._path = chart_sources.fetch(self._helm, self._chart, settings, registries)

    def render(self, is_install: bool) -> Revision:
        """The revision that helm would make."""
        chart = self._chart
        try:
            record = json.loads(self._run(is_install, "--dry-run=server", "--take-ownership", "--output=json"))
        except PortsideError as error:
            if not _UNKNOWN_KIND.search(str(error)):
                raise
            # The definitions come with the install, or in a dry run with an earlier entry. This needs none.
            text = self._call("template", chart.release, self._path, "--values=-", "--no-hooks", with_values=True)
            (metadata,) = documents.read(self._helm.run("show", "chart", self._path), scalars.as_typed)
            shipped = [revisions.as_file(self._helm.run("show", "crds", self._path))]
            record = {"manifest": text, "chart": {"metadata": metadata, "files": shipped}}
        rendered = Revision(record)
        if chart.version and not charts.is_same_version(chart.version, rendered.version):
            raise PortsideError(f"{chart.chart} has the version {rendered.version}, not {chart.version}.")
        return rendered

    def applies_on_server(self, revision: Revision | None) -> bool:
        """Whether helm uses server-side apply after that revision, or with None for an install."""
        return self._helm.version >= (4,) and (revision is None or revision.applies_on_server)

    def end_unfinished(self) -> None:
        def obstacle() -> str | None:
            return "a helm on this host still works on it" if is_working_on(self._chart.release) else None

        commands.wait_or_fail(obstacle, self._options["wait_timeout"], f"{self._chart.title} is not free")
        for each in self._history()[-1:]:
            if each.is_unfinished:
                stored_releases.mark_failed(self._kubectl, each, "Interrupted")

    def apply(self, takes_over: bool, moved: list[Json], going: list[Json]) -> None:
        """Make a revision. Of the objects that leave the release, the `moved` ones stay in the cluster."""
        # A helm that has outlived a killed run may have finished its install since the plan.
        history = self._history(is_whole=True)
        is_install, number = revisions.needs_install(history), history[-1].number + 1 if history else 1
        with self._sparing(moved):
            self._run(
                is_install,
                f"--labels={INPUTS}={self._chart.digest},{TRIED}={number}",
                *["--take-ownership"] * takes_over,
                # As with our own objects, a field that somebody has edited is overwritten.
                *["--force-conflicts"] * self.applies_on_server(None if is_install else history[-1]),
            )
        # helm forgets those that only a failed revision had.
        left = kube_apply.observe(self._kubectl, going)[0]
        self._kubectl.on(map(objects.reference, left), "delete", "--ignore-not-found", "--wait=false")

    def confirm(self, result: Plan) -> None:
        """Wait for the last revision, and note that it was ready."""
        new = self._history()[-1]
        if self._timeout is not None:
            waiting.until_ready(self._kubectl, self._placed(new.objects(with_definitions=False)), self._timeout)
        stored_releases.label(self._kubectl, new, {READY: new.digest})
        result.returns["revision"] = new.number

    def roll_back(self, good: Revision | None, newest: int | None, taken: list[Json], error: PortsideError) -> None:
        """Go back to the `good` revision, and report the failure. No data is deleted, nor what was `taken` over.

        `newest` is the last number before this run's revision, which helm may have refused without storing it.
        """
        title, failed = self._chart.title, next(iter(self._history()[-1:]), None)
        if failed is None or failed.number == newest:
            raise PortsideError(f"{title} was not changed: {error}")
        said = str(error) if failed.status == "deployed" else "\n".join([str(error), *self._evidence(failed)])
        if good is None:
            raise PortsideError(f"{title} has no good revision to go back to, and stays as it is: {said}")
        restored = self._placed(good.objects())
        staying = set(map(objects.identity, restored))
        spared = objects.distinct([*filter(objects.holds_data, self._placed(failed.objects())), *taken])
        spared = [item for item in spared if objects.identity(item) not in staying]
        with about(f"The upgrade of {title} failed: {said}\nRevision {good.number} does not come back either"):
            if failed.status != "failed":
                stored_releases.mark_failed(self._kubectl, failed, "Not ready")
            with self._sparing(spared):
                forced = ["--force-conflicts"] * self.applies_on_server(good)
                self._call("rollback", self._chart.release, str(good.number), *forced)
            if self._timeout is not None:
                waiting.replace_stuck_pods(self._kubectl, restored)
                waiting.until_ready(self._kubectl, restored, self._timeout)
        rest = f"\nThat revision lacks {', '.join(map(objects.label, spared))}, which was not deleted." * bool(spared)
        raise PortsideError(f"The upgrade of {title} was rolled back to revision {good.number}: {said}{rest}")

    @contextmanager
    def _sparing(self, items: list[Json]) -> Iterator[None]:
        """Keep helm from deleting these within the block."""
        live = kube_apply.observe(self._kubectl, items)[0]
        marked = [objects.reference(item) for item in live if not revisions.is_kept(item)]
        self._kubectl.on(marked, "annotate", "--field-manager=portside", f"{revisions.POLICY}=keep", "--overwrite")
        try:
            yield
        finally:
            self._kubectl.on(marked, "annotate", "--field-manager=portside", f"{revisions.POLICY}-", check=False)

    def _evidence(self, failed: Revision) -> list[str]:
        """Why the hooks and workloads of a revision that helm has given up on are not ready."""
        awaited = filter(readiness.is_awaited, self._placed([*failed.hooks(), *failed.objects(with_definitions=False)]))
        live = kube_apply.observe(self._kubectl, list(awaited))[0]
        return evidence.about(self._kubectl, [item for item in live if not readiness.are_ready([item])])

    def _history(self, is_whole: bool = False) -> list[Revision]:
        return stored_releases.history(self._kubectl, self._chart.release, self._chart.namespace, is_whole)

    def _placed(self, items: list[Json]) -> list[Json]:
        return namespaces.placed(self._kubectl, items, self._chart.namespace)

    def _run(self, is_install: bool, *options: str) -> str:
        verb, reuse = ("install", "--replace") if is_install else ("upgrade", "--reset-values")
        return self._call(verb, self._chart.release, self._path, reuse, "--values=-", *options, with_values=True)

    def _call(self, *arguments: str, with_values: bool = False) -> str:
        seconds, values = self._options["wait_timeout"], documents.dump(self._chart.values) if with_values else ""
        own = (f"--namespace={self._chart.namespace}", f"--timeout={timeouts.duration(seconds)}")
        # Each hook has that time to itself.
        return self._helm.run(*arguments, *own, stdin=values, timeout=3 * seconds + 120)
