"""Have helm on this host. It is fetched when a release first needs it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from ..._host.helm.helm import Helm
from ..._host.releases import programs, staging
from ..._host.system import commands, files, machine
from ..._model.base.errors import PortsideError
from ..._model.base.values import option
from ..._model.releases import versions
from ..node.program_source import ProgramSource
from ..plan import Options, Plan

# The first with --take-ownership.
_OLDEST = (3, 17)


def plan_with(result: Plan, options: Options, planner: Callable[[Plan, Helm], None]) -> None:
    """Call the planner with helm, after installing that if need be. A dry run uses a copy that it deletes again.

    Any helm of the host's will do, unless a version or a checksum is pinned.
    """
    version, digest = (
        option(options, "helm_version", versions.version),
        option(options, "helm_checksum", versions.sha256),
    )
    if version and versions.numbers(version) < _OLDEST:
        raise PortsideError(f"helm {version} is too old. Choose {'.'.join(map(str, _OLDEST))}.0 or later.")
    download, pinned = versions.helm(version, machine.architecture()), {"helm": digest} if digest else {}
    program, kubeconfig = f"{download.folder}/helm", options["kubeconfig"]
    if not (version or digest) and (helm := Helm(commands.find("helm") or program, kubeconfig)).version >= _OLDEST:
        planner(result, helm)
        return
    if programs.is_current(download, pinned):
        planner(result, Helm(program, kubeconfig))
        return
    source = ProgramSource.of(options, pinned)
    source.expect(result, [download])

    def install() -> None:
        source.stage(download)
        programs.install([download], pinned)
        staging.clear()

    def with_copy() -> None:
        with files.scratch() as folder:
            source.stage(download, folder=Path(folder))
            programs.extract(download, files.contents(folder)[0], folder)
            if (copy := Helm(f"{folder}/helm", kubeconfig)).version:
                planner(result, copy)
            else:
                result.not_checked.append(f"the release: helm is not installed yet, and does not run from {folder}")

    for path in programs.foreign_files(download):
        result.warn_of_replacement(path)
    result.change(f"install {source.title(download)}", install)
    result.replan(lambda inner: planner(inner, Helm(program, kubeconfig)))
    result.only_in_check_mode.append(with_copy)
