"""A manifest means the same inline, in a file and in a vault, and that is what the real kubectl makes of it."""

import json
import re
import subprocess

import pytest
from ansible.parsing import vault
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._model.base import documents, limits
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.kube import objects
from tests.lab.layout import PROJECT
from tests.support.inventories import read, said, typed

WORDS = [
    "y",
    "Y",
    "n",
    "N",
    "yes",
    "No",
    "ON",
    "off",
    "true",
    "False",
    "~",
    "null",
    "Null",
    "=",
    "12:30",
    "1:30:00",
    "-1:30",
    "0:30.5",
    "2024-01-01",
    "2024-1-1",
    "2024-01-01T10:00:00Z",
    "2024-01-01t10:00:00.50+02:00",
    "0123456",
    "089",
    "0o644",
    "0O17",
    "0644",
    "-0644",
    "0x1F",
    "0X1f",
    "0b101",
    "0b2",
    "1e3",
    "1E-3",
    "1.e3",
    "1.10",
    "1.0",
    ".5",
    "-.5",
    "+.5",
    "5.",
    "+1",
    "-0",
    "00",
    "1_000",
    "1__0",
    "1_",
    "_1",
    "._5",
    ".5_5",
    "0_7",
    "0x_f",
    "1e400",
    "1.2.3",
    "9223372036854775808",
    "18446744073709551616",
    "123e456",
    "text",
    "100m",
]
NUMBER_LIKE = st.from_regex(r"[-+.]?[0-9][0-9_.:eExob+-]{0,5}[0-9]", fullmatch=True)
SCALARS = st.sampled_from([*WORDS, "2024-01-01 10:00:00"]) | NUMBER_LIKE
QUOTED = SCALARS.flatmap(lambda text: st.sampled_from([text, text, f"'{text}'", f'"{text}"', f"!!str {text}"]))
KEYS = st.sampled_from(["a", "b", "n", "on", "80", "0x10", "12:30", "2024-01-01", "'y'"])
TREES = st.recursive(
    QUOTED,
    lambda inner: st.lists(inner, min_size=1, max_size=3) | st.dictionaries(KEYS, inner, min_size=1),
    max_leaves=8,
)
HEAD = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n"
SECRET = [("default", vault.VaultSecret(b"secret"))]


def block(tree, indent):
    """The tree as YAML in block style. Its leaves are typed as they are."""
    if isinstance(tree, str):
        return f" {tree}\n"
    entries = [("-", item) for item in tree] if isinstance(tree, list) else [(f"{key}:", tree[key]) for key in tree]
    return "\n" + "".join(f"{' ' * indent}{start}{block(item, indent + 2)}" for start, item in entries)


def flow(tree):
    if isinstance(tree, list):
        return f"[{', '.join(map(flow, tree))}]"
    return tree if isinstance(tree, str) else f"{{{', '.join(f'{key}: {flow(tree[key])}' for key in tree)}}}"


def objects_of(found):
    found.problems.raise_any()
    return json.dumps([item for entry in found.objects["manifests"] for item in entry["definition"]])


@pytest.fixture
def with_vault(monkeypatch):
    """Gives the run a vault password, and returns a function that encrypts with it."""
    monkeypatch.setattr(vault.VaultSecretsContext, "_current", vault.VaultSecretsContext(SECRET))
    return vault.VaultLib(SECRET).encrypt


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(TREES, st.booleans(), st.sampled_from(["\n", "\r\n"]))
def test_a_manifest_gives_the_same_objects_inline_from_a_file_and_from_a_vault(
    tmp_path, with_vault, tree, is_flow, end
):
    text = f"{HEAD}spec:" + (f" {flow(tree)}\n" if is_flow else block(tree, 2))
    (tmp_path / "plain.yml").write_bytes(text.replace("\n", end).encode())
    (tmp_path / "vault.yml").write_bytes(with_vault(text))
    inline = "manifests:\n- " + text.replace("\n", "\n  ")
    from_file = objects_of(read(manifests=[str(tmp_path / "plain.yml")]))
    assert objects_of(typed(tmp_path, inline.replace("\n", end))) == from_file
    assert objects_of(read(manifests=[str(tmp_path / "vault.yml")])) == from_file
    assert objects_of(read(manifests=[text])) == from_file


def by_kubectl(text):
    command = ["kubectl", "label", "--local", "--filename=-", "--output=json", "read=yes"]
    return json.loads(subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout)["spec"]


@settings(max_examples=10)
@given(st.lists(NUMBER_LIKE, min_size=200, max_size=200), TREES)
def test_scalars_are_read_as_kubectl_reads_them(numbers, tree):
    text = f"{HEAD}spec:" + block([*WORDS, *numbers, tree], 2)
    ours, theirs = objects.read(text)[0]["spec"], by_kubectl(text)
    # Beyond 64 bits, kubectl prints the digits of a float.
    alike = [each if isinstance(each, float) and abs(each) > 2**62 else None for each in ours]
    differing = [
        (written, one, other)
        for written, one, other, large in zip([*WORDS, *numbers, tree], ours, theirs, alike, strict=True)
        if json.dumps(one, sort_keys=True) != json.dumps(other, sort_keys=True)
        and not (isinstance(one, int | float) and abs(one) >= 2**63 and float(other) == float(large or one))
    ]
    assert differing == []


def test_what_we_write_as_text_is_text_to_kubectl():
    assert by_kubectl(HEAD + documents.dump({"spec": WORDS})) == WORDS


TWO = "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\napiVersion: v1\nkind: Namespace\nmetadata: {name: b}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TWO, 'line 4 repeats the key "apiVersion".*Put --- between two objects'),
        (f"{HEAD}spec:\n  a: 1\n  'a': 2\n", 'line 6 repeats the key "a"'),
        ('{"kind": "A",\n "spec": {"a": 1,\n "a": 2}}', 'line 3 repeats the key "a"'),
        (f"{HEAD}spec: {{y: 1, on: 2}}", "the same number or boolean"),
        (f"{HEAD}spec: !vault x", "encrypted as a whole"),
        (HEAD + "spec: {{ name }}", "this text is not templated"),
        (f"{HEAD}spec: .inf", "endless number"),
        (
            "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n",
            "Name a folder that has it as kustomization.yaml",
        ),
    ],
)
def test_what_would_be_lost_is_refused(text, message):
    with pytest.raises(PortsideError, match=message):
        objects.read(text)


def test_a_merge_may_be_overridden_and_a_key_may_repeat_its_value():
    text = f"{HEAD}spec: {{a: &a {{x: 1, <<: {{x: 2}}}}, b: {{<<: *a, x: 3, z: 1, z: 1}}}}"
    assert objects.read(text)[0]["spec"] == {"a": {"x": 1}, "b": {"x": 3, "z": 1}}


def test_two_inline_objects_without_a_dash_are_refused_with_their_line(tmp_path):
    problems, _ = said(typed(tmp_path, "manifests:\n- " + TWO.replace("\n", "\n  ")))
    assert 'all.yml: line 5 repeats the key "apiVersion"' in problems


SAVED = {
    "CR LF": lambda text: text.replace("\n", "\r\n").encode(),
    "a byte order mark": lambda text: text.encode("utf-8-sig"),
    "a mark in each document": lambda text: text.replace("---\n", "---\n\ufeff").encode(),
    "all indented": lambda text: re.sub(r"(?m)^(?!---)", "    ", text).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_the_example_manifest_gives_the_same_objects_however_it_is_saved(tmp_path, save):
    example = PROJECT / "tests/lab/demo-app.yml"
    (tmp_path / "App.YAML").write_bytes(save(example.read_text()))
    assert objects_of(read(manifests=[str(tmp_path)])) == objects_of(read(manifests=[str(example)]))


def named(name):
    return HEAD.replace("name: a", f"name: {name}")


def test_each_file_of_a_folder_is_read_or_named(tmp_path):
    files = {"a.yml": named("a"), "b.YML": named("b"), "c.yml.j2": named("c"), "sub/d.yml": named("d"), "README.md": ""}
    files["e.yaml"] = f"\ufeff{named('e')}---\n\ufeff{named('f')}\ufeff---\r\n{named('g')}"
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    found = read(manifests=[str(tmp_path)])
    assert [item["metadata"]["name"] for item in json.loads(objects_of(found))] == ["a", "b", "e", "f", "g"]
    assert f"{tmp_path}: c.yml.j2, sub/ is not applied" in said(found)[1]
    assert f"{tmp_path}: c.yml.j2 is not applied" in said(read(manifests=[f"{tmp_path}/sub", str(tmp_path)]))[1]
    (tmp_path / "gone.yml").symlink_to("nowhere")
    assert "gone.yml: No such file" in said(read(manifests=[str(tmp_path)]))[0]


def test_a_kustomization_is_named_as_a_file_too(tmp_path):
    (tmp_path / "kustomization.yaml").write_text("resources: [a.yml]\n")
    (tmp_path / "a.yml").write_text(HEAD)
    by_file, by_folder = (read(manifests=[str(path)]) for path in (tmp_path / "kustomization.yaml", tmp_path))
    assert said(by_file) == ("", "")
    assert by_file.objects == by_folder.objects
    assert sorted(by_file.objects["manifests"][0]["kustomization"]["files"]) == ["a.yml", "kustomization.yaml"]


@pytest.mark.parametrize("is_vault", [False, True])
@pytest.mark.parametrize("extra", [0, 1, 2, 5000])
def test_a_files_limit_counts_bytes(tmp_path, with_vault, is_vault, extra):
    content = "é".encode() * (2**19 + extra // 2) + b"x" * (extra % 2)
    (tmp_path / "large").write_bytes(with_vault(content) if is_vault else content)
    found = read(control_plane_files=[{"dest": "/etc/a", "src": str(tmp_path / "large")}])
    if extra:
        assert "larger than 1 MiB" in said(found)[0]
    else:
        assert found.cluster["control_plane_files"][0]["content"].encode() == content


def test_the_limit_of_a_manifest_and_of_inline_text_counts_bytes(tmp_path):
    (tmp_path / "large.yml").write_text(f"{HEAD}# é{' ' * limits.MAX_BYTES}\nspec: lost\n")
    assert "larger than 32 MiB" in said(read(manifests=[str(tmp_path / "large.yml")]))[0]
    assert "larger than 1 MiB" in said(read(control_plane_files=[{"dest": "/a", "content": "é" * (2**19 + 1)}]))[0]
