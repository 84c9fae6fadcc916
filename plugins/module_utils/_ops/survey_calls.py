"""Find the calls that have nothing to do, side by side and in one process."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

from .._model.base.errors import PortsideError
from .._model.base.values import Json
from . import calls
from .plan import Plan


def plan(stages: list[list[list[Json]]]) -> Plan:
    """A stage has lanes of calls. A call counts only if those before it in its lane, and all earlier stages, do."""
    result = Plan(result={"settled": [], "is_whole": False})

    def survey() -> None:
        for lanes in stages:
            with ThreadPoolExecutor(len(lanes)) as pool:
                found = list(pool.map(_settled, lanes))
            for call, done in (pair for lane, plans in zip(lanes, found) for pair in zip(lane, plans)):
                result.warnings += done.warnings
                result.result["settled"].append({"id": call["id"], "result": {"changes": [], **done.result}})
            if list(map(len, found)) != list(map(len, lanes)):
                return
        result.result["is_whole"] = True

    result.then(survey)
    return result


def _settled(lane: list[Json]) -> list[Plan]:
    """A plan without changes still has its read-backs to pass. What fails here is reported by the call itself."""
    found = []
    for call in lane:
        try:
            planned = calls.plan(call)
            if planned.changes or planned.is_open:
                break
            planned.execute()
        except (PortsideError, OSError):
            break
        found.append(planned)
    return found
