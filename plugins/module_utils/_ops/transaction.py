"""A change that leaves the old state or the new one: after a failure at once, after a kill in the next run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypedDict, cast

from .._host.kube.kubectl import Kubectl
from .._host.kubeadm import claims, config_maps
from .._host.system import files, state
from .._model.base import documents, values
from .._model.base.errors import PortsideError
from .._model.base.values import Edits, Json
from .plan import Plan


class Stored(TypedDict):
    # A ConfigMap's name and key.
    place: Sequence[str]
    edits: Edits


class State(TypedDict, total=False):
    """One side of a change. It is stored as JSON, so a key may be added, but changing one needs a new format."""

    # By path. They are written first.
    files: dict[str, files.File]
    # Written once the subject runs.
    stored: Stored
    # What is ours in that part, written last.
    claims: Json
    # In an old state, those of its files that the user edits, and of which an undo keeps a copy.
    watched: list[str]
    # In the record of a one-way change, the state to finish with.
    new: State
    # Of a static pod: its manifest, and the checks of pod_health that it must still pass.
    manifest: str
    duties: list[str]
    # Of the kubelet and containerd: the node's bad conditions, how long it must stay healthy, and its cgroup driver.
    tolerated: list[str] | None
    seconds: int
    uses_systemd: bool | None
    # Of the kubelet: whether it must forget which cores and memory it has given to pods.
    clears_state: bool
    # Of the kernel: the values to set.
    sysctls: dict[str, str]
    # Of a control plane's Node: whether workloads may run on it.
    is_schedulable: bool
    # Of kube-proxy and CoreDNS: the ConfigMap's text, the stamp that rolls the pods, and whether to wait for them.
    content: str
    stamp: str | None
    wait: bool


class Finished(TypedDict):
    """A change since the checkpoint."""

    subject: str
    old: State
    new: State
    one_way: bool
    # The claims of control_plane_files before it.
    supplied: Json


@dataclass(frozen=True)
class Subject:
    """What a transaction changes, such as a static pod or the kubelet."""

    name: str
    title: str
    # Make the state run, or raise. The flag says that the state has run before, so that a crash is waited out.
    activate: Callable[[State, bool], None]


def plan(result: Plan, subject: Subject, old: State, new: State, one_way: bool = False) -> None:
    """Add the step that goes from the old state to the new one, and back if that fails.

    With `one_way`, the new state may write what the old one cannot read, so a killed run is finished, not undone.
    """
    result.then(partial(_run, subject, {**old, "new": new} if one_way else old, new))
    if result.checkpoint:
        supplied = claims.load(claims.FILES_PART)
        entry: Finished = {"subject": subject.name, "old": old, "new": new, "one_way": one_way, "supplied": supplied}
        result.then(lambda: state.save(state.CHECKPOINT, {"changes": [*finished(), entry]}))


def finished() -> list[Finished]:
    """The changes since the checkpoint, oldest first."""
    return list((state.load(state.CHECKPOINT) or {}).get("changes", []))


def revert(subject: Subject, old: State) -> list[str]:
    """Undo a change that had finished."""
    state.save(state.change_of(subject.name), dict(old))
    return _undo(subject, old)


def plan_commit(result: Plan, subject: Subject, new: State) -> None:
    """Add the step that stores a state which already runs: only the ConfigMap and the claims may lag."""
    result.then(partial(_commit, subject, new))


def stored(result: Plan, place: config_maps.Place, old: Json, new: Json, is_tried: bool = True) -> tuple[State, State]:
    """The parts of both states that take a ConfigMap's document from old to new. Refuses one that cannot be written."""
    paths = values.differing_paths(old, new)
    if not paths:
        return {}, {}
    if is_tried:
        config_maps.require_writable(Kubectl(), place, documents.dump(new))
    result.document(f"update ConfigMap kube-system/{place.name}", old, new)
    undo, do = (Stored(place=place, edits=[(path, values.dig(each, *path)) for path in paths]) for each in (old, new))
    return {"stored": undo}, {"stored": do}


def on_disk(paths: Iterable[str]) -> dict[str, files.File]:
    """The text and mode of those of these files that exist."""
    found = {path: files.read(path) for path in paths}
    return {path: {"text": text, "mode": files.mode(path)} for path, text in found.items() if text is not None}


def after_recovery(result: Plan, subjects: Iterable[Subject], planner: Callable[[Plan], None]) -> None:
    """Plan at once, or where a killed run left a change, once that is dealt with."""
    pending = [(each, record) for each in subjects if (record := state.load(state.change_of(each.name))) is not None]
    for subject, record in pending:
        verb = "finish" if "new" in record else "undo"
        result.change(
            f"{verb} an interrupted change of the {subject.title}", partial(_resume, subject, cast(State, record))
        )
    if pending:
        result.later("apply the settings", "an interrupted change comes first", planner)
    else:
        planner(result)


def _run(subject: Subject, record: State, new: State) -> None:
    state.save(state.change_of(subject.name), dict(record))
    try:
        _apply(subject, new, trusted=False)
    except (PortsideError, OSError) as error:
        failed = f"the new {subject.title} failed: {error}"
        try:
            kept = _undo(subject, record)
        except PortsideError as second:
            raise PortsideError(f"The change is not yet undone, after {failed}\n{second}") from None
        raise PortsideError("\n".join([f"The change was rolled back, as {failed}", *kept])) from None


def _resume(subject: Subject, record: State) -> None:
    if "new" in record:
        _run(subject, record, record["new"])
    else:
        _undo(subject, record)


def _undo(subject: Subject, record: State) -> list[str]:
    """Go back to the old state. Returns a sentence for each file of the user's that this overwrites."""
    kept = []
    for path, found in on_disk(record.get("watched", [])).items():
        if found["text"] != record["files"][path]["text"]:
            copy = f"{state.backup_of(path)}.rejected"
            files.write(copy, found["text"], 0o600)
            kept.append(f"{path} has its last working content again. The rejected one is in {copy}.")
    try:
        _apply(subject, record, trusted=True)
    except PortsideError as error:
        pending = state.path_of(state.change_of(subject.name))
        raise PortsideError(
            f"With its old settings back, the {subject.title} fails too: {error}\n"
            f"The next run tries again. To keep a repair by hand, remove {pending}."
        ) from None
    return kept


def _apply(subject: Subject, wanted: State, trusted: bool) -> None:
    found = on_disk(wanted.get("files", {}))
    for path, file in wanted.get("files", {}).items():
        if found.get(path) != file:
            files.write(path, file["text"], file["mode"])
    subject.activate(wanted, trusted)
    _commit(subject, wanted)
    state.forget(state.change_of(subject.name))


def _commit(subject: Subject, wanted: State) -> None:
    if "stored" in wanted:
        config_maps.edit(Kubectl(), wanted["stored"]["place"], wanted["stored"]["edits"])
    if "claims" in wanted:
        claims.save(subject.name, wanted["claims"])
