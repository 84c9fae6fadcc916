"""The one error type that modules turn into a failure, and how its messages name settings and commands."""

from __future__ import annotations

import difflib
import errno
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from . import masking

T = TypeVar("T")
U = TypeVar("U")

MOST_PROBLEMS = 20
PREFIX = "portside_"
CONFIRM = f"-e {PREFIX}confirm=true"
# The settings that hold one of kubeadm's documents, by its kind.
DOCUMENTS = {
    "ClusterConfiguration": "cluster_config",
    "KubeletConfiguration": "kubelet_config",
    "KubeProxyConfiguration": "kube_proxy_config",
}
_prefix = ContextVar("prefix", default="")
# In a command that a message proposes. The controller puts the run's own inventory in its place.
ANY_INVENTORY = "-i INVENTORY"


class PortsideError(Exception):
    """A failure. Each argument is one problem, whose text names the cause and the fix."""

    def __str__(self) -> str:
        return "\n".join(self.args)


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Put the name of a setting, file or URL in front of any error."""
    try:
        yield
    except PortsideError as error:
        raise PortsideError(*(f"{subject}: {problem}" for problem in error.args)) from None


def each(parse: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """Like map, but it fails with the problems of all items."""
    found: list[U] = []
    problems: dict[str, None] = {}
    for item in items:
        try:
            found.append(parse(item))
        except PortsideError as error:
            problems.update(dict.fromkeys(error.args))
            if len(problems) > MOST_PROBLEMS:
                raise PortsideError(*list(problems)[:MOST_PROBLEMS], "more problems follow these.") from None
    refuse(problems)
    return found


@contextmanager
def collecting(problems: list[str]) -> Iterator[None]:
    """Add the block's error to `problems` and go on, so that `refuse` can report all of them at once."""
    try:
        yield
    except PortsideError as error:
        problems += error.args


def refuse(problems: Iterable[str]) -> None:
    """Raise these problems as one error, if there are any."""
    if listed := list(dict.fromkeys(problems)):
        raise PortsideError(*listed)


@contextmanager
def as_variables(prefix: str = PREFIX) -> Iterator[None]:
    """Make `setting` give the names of inventory variables within this block. It also serves as a decorator."""
    before = _prefix.set(prefix)
    try:
        yield
    finally:
        _prefix.reset(before)


def setting(path: str) -> str:
    """The name of an option, or of a path in kubeadm's documents, for a message.

    Within `as_variables` that is the inventory's variable, such as portside_pod_cidr.
    """
    name, dot, rest = path.partition(".")
    variable = DOCUMENTS.get(name, name)
    return f"{_prefix.get()}{variable}{dot}{rest}" if _prefix.get() and variable.islower() else path


def command(playbook: str, *arguments: str) -> str:
    """The command that runs a playbook of this collection, for a message."""
    return f"`{' '.join(['ansible-playbook', ANY_INVENTORY, f'portside.k8s.{playbook}', *arguments])}`"


def remove_node_command(node: str = "NODE") -> str:
    """The command that removes a node, for a message."""
    return command("remove_node", f"-e {PREFIX}remove_nodes={node}", CONFIRM)


SITE, UPGRADE, BACKUP, ADOPT = map(command, ("site", "upgrade", "backup", "adopt"))
RESET, RESTORE = command("reset", CONFIRM), command("restore", f"-e {PREFIX}snapshot=FILE", CONFIRM)
# The advice for a value that only a new cluster can have.
NEW_CLUSTER = f"Another value needs a new cluster: run {BACKUP} before any reset, which deletes all the data."


def suggestion(word: str, known: Iterable[str], shown: Callable[[str], str] = str) -> str:
    """The sentence " Did you mean NAME?" for the closest known word, or "" if none is close."""
    spellings = {name.lower(): shown(name) for name in known}
    close = difflib.get_close_matches(word[:200].lower(), list(spellings), n=1, cutoff=0.7)
    return f" Did you mean {spellings[close[0]]}?" if close else ""


def not_one_of(word: str, known: Collection[str]) -> PortsideError:
    """The error for an unknown word, with the choices and a suggestion."""
    return PortsideError(f'"{word}" is not one of {", ".join(known)}.{suggestion(word, known)}')


def message_of(error: Exception, known: Iterable[str] = ()) -> str:
    """An error's text, with its secrets masked.

    The dash in front keeps "token: it is too short" from being read as a name with its secret value.
    """
    said = str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT) and error.filename:
        said = f"{error.filename} cannot be written: {error.strerror}. Free space on its disk, and run again."
    return masking.text(f"-{said}", known).removeprefix("-")
