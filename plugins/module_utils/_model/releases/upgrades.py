"""Which upgrades Kubernetes allows, what they may change, and in which batches the workers go."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ..base import values
from ..base.errors import RESTORE, PortsideError
from ..kubeadm.kubeadm_config import CLUSTER
from .versions import minor, numbers, order

_MOST_KUBELET_LAG = 3
_BEFORE_ETCD: dict[tuple[int, ...], str] = {(3, 6): "3.5.32", (3, 7): "3.6.11"}
# What is fixed on a running cluster, and may have to change with its version.
_UPGRADABLE = re.compile(
    rf"{CLUSTER}\.(kubernetesVersion|((dns|etcd\.local)\.)?image(Repository|Tag)|featureGates\..*)"
)


def is_upgradable(path: str) -> bool:
    """Whether an upgrade may change this value, which is otherwise fixed on a running cluster."""
    return bool(_UPGRADABLE.fullmatch(path))


def skew_problems(target: str, servers: Mapping[str, str], kubelets: Mapping[str, str]) -> Iterator[str]:
    """A sentence for each way in which the upgrade breaks the version skew policy.

    Each mapping has a node's name with the version that it runs.
    """
    name, newest = max((*servers.items(), *kubelets.items()), key=lambda each: order(each[1]))
    if order(newest) > order(target):
        yield f"{name} runs {newest}, and Kubernetes cannot go back to {target}. Run {RESTORE} with a backup."
    name, oldest = min(servers.items(), key=lambda each: order(each[1]))
    if minor(target) > minor(oldest) + 1:
        yield f"{name} runs {oldest}, and {target} would skip a minor. Go to 1.{minor(oldest) + 1} first."
    for name, version in kubelets.items():
        if minor(target) > minor(version) + _MOST_KUBELET_LAG:
            yield f"the kubelet of {name} is {version}, too old for {target}. Upgrade it to the control plane's first."


def etcd_warning(running: str, target: str) -> str | None:
    """A warning if etcd's makers want a later patch release before a rolling upgrade to that minor."""
    wanted = _BEFORE_ETCD.get(numbers(target)[:2])
    if wanted and numbers(wanted)[:2] == numbers(running)[:2] and numbers(running) < numbers(wanted):
        return (
            f"etcd goes from {running} to {target}, and its makers want {wanted} or later before a rolling upgrade. "
            f"To be safe, first upgrade at the old version of Kubernetes, with etcd {wanted}-0 in portside_images."
        )
    return None


def serial(value: object) -> int | str:
    """Parse how many workers go at once: a number, or a share like 20%."""
    written = values.word(value).replace(" ", "")
    match = re.fullmatch(r"0*([1-9][0-9]{0,5})(%?)", written)
    if not match or (match[2] and int(match[1]) > 100):
        raise PortsideError(
            f'"{written}" is not a number of workers. Write 1 or more, or a share up to 100%, like 20%.'
        )
    return match[1] + match[2] if match[2] else int(match[1])


def seconds(value: object) -> int:
    """Parse a time, such as 300 or 10m, into seconds."""
    written = values.word(value).lower().replace(" ", "")
    match = re.fullmatch(r"(?:([0-9]{1,3})h)?(?:([0-9]{1,5})m)?(?:([0-9]{1,7})s?)?", written)
    total = sum(int(part or 0) * unit for part, unit in zip(match.groups(), (3600, 60, 1))) if match else 0
    if not total:
        raise PortsideError(f'"{written}" is not a time. Write seconds above 0, like 300, or a duration like 10m.')
    return total


def scale(value: object) -> float:
    """Parse the factor for all time-outs, such as 2, 1.5 or 3x."""
    written = str(value) if isinstance(value, float) else values.word(value)
    match = re.fullmatch(r"x? ?([0-9]{0,3}[.,][0-9]{1,2}|[0-9]{1,3}) ?x?", written.lower())
    if not match or not 0 < (factor := float(match[1].replace(",", "."))) <= 100:
        raise PortsideError(f'"{written}" is not a factor above 0 and up to 100. Write 2 to wait twice as long.')
    return int(factor) if factor.is_integer() else factor


def batch_size(workers: int, at_once: int | str) -> int:
    """How many of this many workers go at once, by a number or a share. At least one does."""
    return max(min(at_once, workers) if isinstance(at_once, int) else workers * int(at_once.rstrip("%")) // 100, 1)
