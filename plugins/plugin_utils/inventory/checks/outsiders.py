"""Find hosts that have a node's settings, and are in neither group."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ....module_utils._model.base.errors import PREFIX
from ..layout import CONTROL_PLANE, WORKERS
from ..problems import Problems, first_few


class NodeVariables:
    """The nodes' settings, by which those of a host that is no node are told from what it only shares with them."""

    def __init__(self) -> None:
        self._count = 0
        # For each variable and the id of its value: that value, and how many nodes have it.
        self._uses: dict[tuple[str, int], tuple[object, int]] = {}

    def add(self, variables: Mapping[str, object]) -> None:
        self._count += 1
        for name in _settings_among(variables):
            key = (name, id(variables[name]))
            self._uses[key] = (variables[name], self._uses.get(key, (None, 0))[1] + 1)

    def check_outsider(self, variables: Mapping[str, object], host: str, problems: Problems) -> None:
        """Warn of a host in neither group that has a setting of its own, or one that marks some of the nodes."""

        def is_telling(name: str) -> bool:
            count = self._uses.get((name, id(variables[name])), (None, 0))[1]
            return count < (self._count if name.startswith(f"{PREFIX}node_") else 1)

        if telling := sorted(filter(is_telling, _settings_among(variables))):
            problems.warn(
                f"it has {first_few(telling)}, but is in neither {CONTROL_PLANE} nor {WORKERS}, so it will not join. "
                f"Put it in {WORKERS}, or make its group a child of that one.",
                host,
            )


def _settings_among(variables: Iterable[object]) -> list[str]:
    return [name for name in variables if isinstance(name, str) and name.startswith(PREFIX)]
