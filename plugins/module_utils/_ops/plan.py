"""What an operation would do. Check mode and --diff print it; a real run executes it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._host.system import commands, files, state, systemd
from .._model.base import documents, masking, units
from .._model.base.errors import PortsideError
from .._model.base.values import Json
from .._model.kubeadm import overrides
from .._model.offline import Offer

Options = Mapping[str, Any]
Action = Callable[[], object]


@dataclass
class Plan:
    """The changes that an operation reports, and the steps that make them."""

    changes: list[str] = field(default_factory=list)
    diffs: list[Json] = field(default_factory=list)
    steps: list[Action] = field(default_factory=list)
    # What the module returns beside its changes.
    returns: Json = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    # Whether each finished change is kept on record, so that a failure on another node can undo it.
    checkpoint: bool = False
    may_find_changes: bool = False
    # What check mode does in place of the steps, to find changes that a real run finds on its way. None changes a host.
    only_in_check_mode: list[Action] = field(default_factory=list)
    # The digests of the files that the steps need from the offline bundle, and that are not on this host yet.
    lacking: list[str] = field(default_factory=list)

    def change(self, summary: str, action: Action | None = None, before: str = "", after: str = "") -> None:
        """Add a change, with the step that makes it unless a later step makes several at once."""
        self.changes.append(summary)
        self.diffs.append({"before_header": summary, "after_header": summary, "before": before, "after": after})
        if action:
            self.steps.append(action)

    def document(self, summary: str, old: Json, new: Json) -> None:
        """Add the change of a document, with a masked diff. A later step makes it."""
        self.change(summary, None, documents.dump(masking.tree(old)), documents.dump(masking.tree(new)))

    def then(self, action: Action) -> None:
        """Add a step that is no change in itself, such as a wait or a read-back."""
        self.steps.append(action)

    def ask_for(self, bundle: Offer, digests: Iterable[str]) -> None:
        """Have the controller send these files of the offline bundle, and call again, before any step runs."""
        self.lacking += [
            each for each in digests if not (bundle["folder"] and files.exists(Path(bundle["folder"], each)))
        ]

    def later(self, summary: str, reason: str, planner: Callable[[Plan], None]) -> None:
        """Add a change that can be planned only after the earlier steps have run."""
        self.not_checked.append(f"{summary}: {reason}")
        self.change(summary)
        self.replan(planner)

    def replan(self, planner: Callable[[Plan], None]) -> None:
        """Add a step that calls the planner and executes what it plans."""
        self.may_find_changes = True
        self.then(lambda: self.plan_and_execute(planner))

    def plan_and_execute(self, planner: Callable[[Plan], None]) -> None:
        """Within a step, make further changes at once."""
        inner = Plan(returns=self.returns, warnings=self.warnings, checkpoint=self.checkpoint)
        planner(inner)
        inner.execute()
        self.changes += inner.changes
        self.diffs += inner.diffs

    @contextmanager
    def on_failure(self, handler: Callable[[PortsideError], None]) -> Iterator[None]:
        """Call the handler if a step that is added in this block fails. It may raise a better error."""
        first = len(self.steps)
        yield
        inner = Plan(steps=self.steps[first:])

        def step() -> None:
            try:
                inner.execute()
            except PortsideError as error:
                handler(error)
                raise

        self.steps[first:] = [step]

    def report_overrides(self, found: list[Json], policy: str) -> None:
        """Warn of or refuse, by `policy`, values that do not take effect.

        Each path is reported once, with the first reason that was found.
        """
        known = self.returns.setdefault("overrides", [])
        fresh = {each["path"]: each for each in reversed(found) if all(each["path"] != old["path"] for old in known)}
        self.warnings += overrides.warn_or_refuse(reversed(fresh.values()), policy)
        known += reversed(fresh.values())

    def file(self, path: str | Path, text: str, mode: int = 0o644, shown: Callable[[str], str] = str) -> bool:
        """Write the file if it differs, and say whether its text does. `shown` masks that for the diff."""
        old = files.read(path)
        if old == text:
            self.set_mode(path, mode)
            return False
        self.change(f"write {path}", lambda: files.write(path, text, mode), shown(old or ""), shown(text))
        return True

    def set_mode(self, path: str | Path, mode: int) -> None:
        if files.mode(path) != mode:
            self.change(f"set the mode of {path} to {mode:04o}", lambda: files.set_mode(path, mode))

    def edit(self, path: str, text: str) -> None:
        """Rewrite somebody else's file in place if it differs."""
        old = files.read(path) or ""
        if old != text:
            self.change(f"edit {path}", lambda: files.edit(path, text), old, text)

    def remove(self, path: str | Path) -> bool:
        """Remove the path if it exists, and say whether it does."""
        if not files.is_taken(path):
            return False
        self.change(f"remove {path}", lambda: files.remove(path))
        return True

    def take_over(self, path: str | Path, keep_link: bool = False) -> bool:
        """Back up somebody else's file before ours replaces it, and say whether there is one."""
        old = files.read(path)
        if units.is_ours(old) or (old is None and not (keep_link and files.link_target(path))):
            return False
        self.change(f"back up {path} to {state.backup_of(path)}", lambda: state.back_up(path, keep_link))
        return True

    def unit(self, name: str, text: str, mode: int = 0o644) -> bool:
        """Write a systemd unit if it differs, and say whether it does. Somebody else's is backed up first."""
        if self.take_over(path := systemd.UNITS / name, keep_link=True):
            self.warn_of_replacement(path)
        return self.file(path, text, mode)

    def warn_of_replacement(self, path: str | Path) -> None:
        self.warnings.append(f"{path} is not ours. It is kept as {state.backup_of(path)}, and a reset puts it back.")

    def give_back(self, path: str | Path) -> bool:
        """Remove a file of ours or restore what it replaced, and say whether the file is ours."""
        if not units.is_ours(files.read(path)):
            return False
        if state.has_backup(path):
            self.change(f"restore {path}", lambda: state.copy_back(path))
            self.then(lambda: files.remove(state.backup_of(path)))
        else:
            self.remove(path)
        return True

    def enable(self, unit: str, starts_next: bool = False) -> None:
        """Plan that a systemd unit starts at boot. `starts_next` skips the reload, which the start repeats."""
        if not systemd.is_enabled(unit):
            self.change(f"enable {unit}", lambda: systemd.enable(unit, reloads=not starts_next))

    def stop_and_disable(self, unit: str) -> None:
        self.change(f"stop and disable {unit}", lambda: commands.run("systemctl", "disable", "--now", unit))

    def execute(self) -> None:
        for step in self.steps:
            step()

    def carry_out(self, check_mode: bool, diff_mode: bool) -> Json:
        """Execute unless in check mode, and return the task's result."""
        steps = self.only_in_check_mode if check_mode else self.steps
        if steps and self.lacking:
            return {"lacking": list(dict.fromkeys(self.lacking))}
        for step in steps:
            step()
        result = {"changed": bool(self.changes), "changes": self.changes, **self.returns}
        unknown = self.not_checked if check_mode else []
        if unknown:
            result["not_checked"] = unknown
        if diff_mode:
            result["diff"] = list(map(_printed, self.diffs)) + [
                {"prepared": f"not checked: {reason}\n"} for reason in unknown
            ]
        return result


def _printed(diff: Json) -> Json:
    """A change's diff with its secrets masked, or only its summary if that leaves no difference."""
    before, after = masking.text(diff["before"]), masking.text(diff["after"])
    if before == after:
        return {"prepared": f"{diff['after_header']}\n"}
    return {**diff, "before": before, "after": after}
