"""Where objects name images, and whether a kubelet would pull an image that it has."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from dataclasses import dataclass

from ..base.errors import about
from ..base.values import Json, dig
from ..releases import images

# Istio's webhook puts an image in its place.
_PLACEHOLDER = "auto"
# The API groups of Kubernetes' own workloads. A custom resource may have no field for the pull policy.
_BUILT_IN = ("", "apps", "batch")


@dataclass(frozen=True)
class ImageUse:
    """A container or an image volume."""

    owner: str
    # As containerd names it.
    image: str
    # The mapping that names it, and its key for the pull policy.
    fields: Json
    policy_key: str

    @property
    def is_always_pulled(self) -> bool:
        return self.fields.get(self.policy_key) == "Always" or self.defaults_to_always

    @property
    def defaults_to_always(self) -> bool:
        return not self.fields.get(self.policy_key) and self.image.endswith(":latest")


def in_objects(items: list[Json]) -> Iterator[ImageUse]:
    """Each use of an image that a kubelet may pull, at any depth, so also in a custom resource's pod template."""
    for item in items:
        owner = f"{item.get('kind')} {dig(item, 'metadata', 'name', default='')}".strip()
        for fields, image_key, policy_key in _places(item):
            if fields.get(image_key) not in (None, "", _PLACEHOLDER) and fields.get(policy_key) != "Never":
                with about(owner):
                    name = images.stored_name(str(fields[image_key]))
                yield ImageUse(owner, name, fields, policy_key)


def without_default_pulls(items: list[Json]) -> list[Json]:
    """The objects with the pull policy IfNotPresent where they name none and Kubernetes would choose Always."""
    found = copy.deepcopy(items)
    for use in in_objects([item for item in found if str(item["apiVersion"]).rpartition("/")[0] in _BUILT_IN]):
        if use.defaults_to_always:
            use.fields[use.policy_key] = "IfNotPresent"
    return found


def _places(value: object) -> Iterator[tuple[Json, str, str]]:
    """Each mapping that may name an image, with its keys for that and for the pull policy."""
    if isinstance(value, list):
        for part in value:
            yield from _places(part)
    elif isinstance(value, dict):
        for key, part in value.items():
            listed = [each for each in part if isinstance(each, dict)] if isinstance(part, list) else []
            if key in ("containers", "initContainers"):
                yield from ((each, "image", "imagePullPolicy") for each in listed if isinstance(each.get("image"), str))
            elif key == "volumes":
                yield from (
                    (each["image"], "reference", "pullPolicy") for each in listed if dig(each, "image", "reference")
                )
            yield from _places(part)
