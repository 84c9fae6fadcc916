"""Refresh the tables of Kubernetes' flags and fields from the programs themselves.

    PYTHONPATH=collections python -m tools.upstream_tables FOLDER...

Each folder has kubeadm, kube-apiserver, kube-controller-manager and kube-scheduler of one release. A refresh adds and
corrects entries and removes none, so those of other releases stay. Name the oldest release first, as the last one wins.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ansible_collections.portside.k8s.plugins.module_utils._model.base import values
from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm.kubeadm_config import (
    API_VERSIONS,
    CLUSTER,
    UPGRADE,
)
from ansible_collections.portside.k8s.plugins.module_utils._model.releases import field_table, flag_table, versions

FOLDER = Path(__file__).resolve().parents[1] / "plugins/module_utils/_model/releases"
# For each program or each place in a document: its names, each with its type.
Table = dict[str, dict[str, str]]

# The documents that a setting can have fields of.
_KINDS = [kind for kind in API_VERSIONS if kind != UPGRADE]
_PROGRAMS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler")
_FLAG = re.compile(r"(?m)^ {2,6}(?:-\w, )?--([a-z0-9-]+)(\S*(?: \S+)?)(?:  |$)")
_INTEGERS = dict.fromkeys(("int", "int32", "int64", "uint", "uint32", "uint64"), "integer")
_FLAG_TYPES = {"": "boolean", "duration": "duration", **_INTEGERS}
_FIELD_TYPES = {
    **_INTEGERS,
    **dict.fromkeys(("float32", "float64"), "number"),
    "string": "text",
    "bool": "boolean",
    "Duration": "duration",
    "unknown": "any",
    "[]string": "words",
    "[]int32": "integers",
    "map[string]string": "labels by name",
    "map[string]bool": "booleans by name",
    "map[string][]string": "headers",
    "v1.ResourceList": "quantities by name",
}
_MISFIT = re.compile(r"Go struct field \S*\.(\w+) of type (\S+)")
_NO_DURATION = re.compile(r'invalid duration "(\w+)"')


@dataclass(frozen=True)
class Tables:
    flags: Table
    fields: Table
    # The latest minor whose kubeadm has been asked.
    minor: int

    def refreshed(self, found: Tables) -> Tables:
        flags, fields = values.merged(self.flags, found.flags), values.merged(self.fields, found.fields)
        return Tables(flags, fields, max(self.minor, found.minor))

    def texts(self) -> dict[Path, str]:
        """The data files. They are Python, as Ansible sends a node nothing else."""
        head = '"""{} Written by tools/upstream_tables.py."""\n\n'.format
        flags = {program: dict(sorted(names.items())) for program, names in self.flags.items()}
        return {
            FOLDER / "flag_table.py": head("Each program's flags, with their types.") + _literal("FLAGS", flags),
            FOLDER / "field_table.py": head("The fields of kubeadm's documents, with their types.")
            + f"# A later minor may have fields that are not listed.\nCOMPLETE_UP_TO = {self.minor}\n"
            + "# By the path of their parent. A list has the fields of its entries, and a free-form mapping has none.\n"
            + _literal("FIELDS", self.fields),
        }


def stored() -> Tables:
    return Tables(flag_table.FLAGS, field_table.FIELDS, field_table.COMPLETE_UP_TO)


def of_release(folder: Path) -> Tables:
    flags = {program: _flags(folder / program) for program in _PROGRAMS}
    kubeadm = _Kubeadm(folder / "kubeadm")
    with ThreadPoolExecutor() as pool:
        fields = pool.map(lambda kind: dict(kubeadm.places((kind,), kind)), _KINDS)
    places = {place: names for of_kind in fields for place, names in of_kind.items()}
    return Tables(flags, places, versions.minor(kubeadm.version))


def _flags(program: Path) -> dict[str, str]:
    listed = _FLAG.findall(_said(program, "--help"))
    if not listed:
        raise SystemExit(f"`{program} --help` lists no flag.")
    return {name: _FLAG_TYPES.get(written.strip(), "text") for name, written in listed}


class _Kubeadm:
    """No command lists kubeadm's fields, but it names one whose value has the wrong type, and says the right one.

    So it gets every name that its binary has, with a value that few types take, until it has no complaint left.
    """

    def __init__(self, program: Path) -> None:
        self._program = program
        self.version = _said(program, "version", "--output=short").strip()
        self._names = sorted({name.decode() for name in re.findall(rb'json:"([a-z]\w*)[",]', program.read_bytes())})

        self._by_go_type: dict[str, dict[str, str]] = {}

    def places(self, path: tuple[str, ...], go_type: str) -> Iterator[tuple[str, dict[str, str]]]:
        """The fields at this path and below it. In a path, "[]" stands for a list's entry."""
        if go_type not in self._by_go_type:
            self._by_go_type[go_type] = self._go_types(path)
        go_types = self._by_go_type[go_type]
        found = {name: _FIELD_TYPES.get(each) or self._shape(path, name) for name, each in go_types.items()}
        yield ".".join(path).replace(".[]", ""), found
        for name, type_ in found.items():
            if type_ in ("object", "objects"):
                yield from self.places((*path, name, "[]") if type_ == "objects" else (*path, name), go_types[name])

    def _go_types(self, path: tuple[str, ...]) -> dict[str, str]:
        found = {} if path[1:] else {"apiVersion": "string", "kind": "string"}
        # Each value is its field's name, as the complaint about a duration quotes only the value.
        texts = {name: name for name in self._names if name not in found}
        while complaint := self._complaint(path, texts):
            name, go_type = _named_in(complaint) or self._culprit(path, list(texts))
            found[name] = go_type
            del texts[name]
        # The fields that are left have taken a text.
        switches = dict.fromkeys(texts, True)
        while misfit := _MISFIT.search(self._complaint(path, switches)):
            found[misfit[1]] = "string"
            del switches[misfit[1]]
        return found

    def _shape(self, path: tuple[str, ...], name: str) -> str:
        """Of a type that has a name of its own."""
        samples: dict[str, object] = {"object": {}, "objects": [{}], "integer": 1}
        return next((type_ for type_, sample in samples.items() if not self._complaint(path, {name: sample})), "any")

    def _culprit(self, path: tuple[str, ...], names: list[str]) -> tuple[str, str]:
        """Find by halves the field of a complaint that names none."""
        while len(names) > 1:
            half = names[: len(names) // 2]
            names = half if self._complaint(path, {name: name for name in half}) else names[len(half) :]
        return _named_in(self._complaint(path, {names[0]: names[0]})) or (names[0], "unknown")

    def _complaint(self, path: tuple[str, ...], fields: values.Json) -> str:
        """Why kubeadm cannot decode these fields at that path. Empty if it can."""
        body: Any = fields
        for key in reversed(path[1:]):
            body = [body] if key == "[]" else {key: body}
        # kubeadm reports an unknown field only once it has decoded the rest, and then stops before it looks at a host.
        bodies: dict[str, values.Json] = {CLUSTER: {"kubernetesVersion": self.version}, path[0]: {**body, "zzz": None}}
        documents = (
            json.dumps({**each, "apiVersion": API_VERSIONS[kind], "kind": kind}) for kind, each in bodies.items()
        )
        # kubeadm can lose a last line that has no line end.
        said = _said(self._program, "config", "validate", "--config=/dev/stdin", text="\n---\n".join(documents) + "\n")
        if "unknown field" not in said and "error unmarshaling" not in said:
            raise SystemExit(f"{self._program} has an answer that this tool does not know: {said}")
        return "" if "unknown field" in said else said


def _named_in(complaint: str) -> tuple[str, str] | None:
    """The field and its type in Go."""
    if misfit := _MISFIT.search(complaint):
        return misfit[1], misfit[2]
    return (duration[1], "Duration") if (duration := _NO_DURATION.search(complaint)) else None


def _said(program: Path, *arguments: str, text: str = "") -> str:
    done = subprocess.run([program, *arguments], input=text, text=True, capture_output=True, check=False, timeout=60)
    return done.stdout + done.stderr


def _literal(name: str, table: Table) -> str:
    """As `ruff format` leaves it."""
    return name + " = " + re.sub(r"(?<=[^{,])\n", ",\n", json.dumps(table, indent=4)) + "\n"


def main(folders: list[str]) -> None:
    if not folders:
        raise SystemExit(__doc__)
    tables = stored()
    for folder in folders:
        tables = tables.refreshed(of_release(Path(folder)))
    for path, text in tables.texts().items():
        path.write_text(text)


if __name__ == "__main__":
    main(sys.argv[1:])
