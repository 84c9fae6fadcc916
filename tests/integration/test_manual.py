"""The manual against the product: its examples, names, quoted messages and links. No host is contacted."""

import ast
import json
import os
import re
import subprocess
import textwrap
from functools import cache

import pytest
import yaml
from ansible.playbook.play import Play
from ansible.playbook.task import Task

from ansible_collections.portside.k8s.plugins.plugin_utils.inventory.settings import SETTINGS
from tests.lab import pki
from tests.lab.layout import PROJECT
from tests.support.playbooks import playbook

PAGES = {
    str(path.relative_to(PROJECT)): path.read_text()
    for pattern in ("README.md", "CHANGELOG.md", "docs/*.md", "roles/*/README.md")
    for path in sorted(PROJECT.glob(pattern))
}
FENCE = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```$")
ONE_HOST = "[control_plane]\ncp1\n[all:vars]\nportside_kubernetes_version=1.36.1\n"
MANIFEST = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"


def blocks(*languages):
    for page, text in PAGES.items():
        for found in (found for found in FENCE.finditer(text) if found[1] in languages):
            yield f"{page}:{len(text[: found.start()].splitlines()) + 1}", textwrap.dedent(found[2])


def mappings(value):
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from mappings(item)


def settings_in(document):
    return [each for each in mappings(document) if any(str(key).startswith("portside_") for key in each)]


def is_inventory(document):
    return isinstance(document, dict) and bool({"all", "control_plane", "workers"} & set(document))


TEXTS = dict(blocks("yaml", "yml"))
DOCUMENTS = {place: yaml.load(text, yaml.BaseLoader) for place, text in TEXTS.items()}  # it takes tags such as !unsafe
INVENTORIES = {
    **{place: ("hosts.ini", text) for place, text in blocks("ini")},
    **{place: ("hosts.yml", TEXTS[place]) for place, document in DOCUMENTS.items() if is_inventory(document)},
}
SETTING_BLOCKS = [place for place, each in DOCUMENTS.items() if settings_in(each) and place not in INVENTORIES]
PLAYBOOKS = [place for place, document in DOCUMENTS.items() if isinstance(document, list)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, ca):
    """With the files and the vault that the examples leave to the reader."""
    folder, text = tmp_path_factory.mktemp("manual"), "\n".join(each for _, each in blocks("yaml", "yml", "ini"))
    pki.issue(folder / "served.crt", ["shop.example.com"], ca)
    certificate, key = ((folder / name).read_text() for name in ("served.crt", "served.key"))
    named = re.findall(r"(?<![\w/.:-])(?:files/[\w/.-]+|[\w-]+\.(?:crt|pem|key|ya?ml)\b)", text)
    for path in (folder / name for name in named):
        file = path if path.suffix else path / "objects.yml"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text({".crt": certificate, ".pem": certificate, ".key": key}.get(file.suffix, MANIFEST))
    vault = {name: key if name.endswith("_key") else "secret" for name in re.findall(r"\bvault_\w+", text)}
    (folder / "files/cluster-ca.crt").write_text(ca.read_text())
    vault["vault_cluster_ca_key"] = ca.with_suffix(".key").read_text()
    (folder / "secrets.json").write_text(json.dumps(vault))
    return folder


def validate(folder, name, inventory):
    arguments = ("-i", inventory, "-e", "@secrets.json")
    return playbook(name, *arguments, cwd=folder, environment={"PROXY_PASSWORD": "secret"})


@pytest.fixture(scope="module")
def verdicts(folder):
    """What validation prints for each block. They share one run, which takes longer to start than to judge them."""
    plays = []
    for number, place in enumerate(SETTING_BLOCKS):
        found = settings_in(DOCUMENTS[place])
        if found == [DOCUMENTS[place]]:
            text = TEXTS[place]
        else:  # the variables of plays and roles
            text = json.dumps({key: value for each in found for key, value in each.items() if key != "role"})
        (folder / f"block{number}.yml").write_text(text)
        play = {"name": place, "hosts": "all", "gather_facts": False, "vars_files": [f"block{number}.yml"]}
        plays.append({**play, "tasks": [{"portside.k8s.validate": {}, "ignore_errors": True}]})
    (folder / "blocks.json").write_text(json.dumps(plays))
    (folder / "one-host.ini").write_text(ONE_HOST)
    output = validate(folder, "blocks.json", "one-host.ini").succeeded().output
    return dict(re.findall(r"(?ms)^PLAY \[(.*?)\](.*?)(?=^PLAY )", output))


@pytest.mark.parametrize("place", INVENTORIES)
def test_an_inventory_is_valid(folder, place):
    name, text = INVENTORIES[place]
    (folder / name).write_text(text)
    assert "WARNING]" not in validate(folder, "portside.k8s.validate", name).succeeded().output


@pytest.mark.parametrize("place", SETTING_BLOCKS)
def test_a_block_of_settings_is_valid(verdicts, place):
    assert "\nok: [cp1]" in verdicts[place], verdicts[place]
    assert "WARNING]" not in verdicts[place]


@pytest.mark.parametrize("place", [place for place in SETTING_BLOCKS if "builtin.file'" in TEXTS[place]])
def test_a_file_that_a_block_looks_up_is_found_by_the_collections_playbook(folder, place):
    (folder / "block.yml").write_text(TEXTS[place])
    (folder / "one-host.ini").write_text(ONE_HOST)
    arguments = ("-i", folder / "one-host.ini", "-e", f"@{folder}/secrets.json", "-e", f"@{folder}/block.yml")
    playbook("portside.k8s.validate", *arguments).succeeded()


def test_each_kind_of_example_is_found():
    """pytest would only skip a test whose list is empty."""
    for places, page in ((INVENTORIES, "getting-started"), (SETTING_BLOCKS, "proxy"), (PLAYBOOKS, "modules")):
        assert any(place.startswith(f"docs/{page}.md:") for place in places)


def tasks_in(entries):
    for entry in entries:
        sections = [key for key in ("pre_tasks", "tasks", "post_tasks", "block", "rescue", "always") if key in entry]
        for section in sections:
            yield from tasks_in(entry[section])
        if not sections and "hosts" not in entry:
            yield entry


def module_of(task):
    (key,) = (key for key in task if key not in Task.fattributes and not key.startswith("with_"))
    return key if "." in key else f"ansible.builtin.{key}", task[key]


@pytest.fixture(scope="module")
def module_pages():
    names = {module_of(task)[0] for place in PLAYBOOKS for task in tasks_in(DOCUMENTS[place])}
    done = subprocess.run(
        ["ansible-doc", "--json", *names],
        env={**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(PROJECT / "collections")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )
    return json.loads(done.stdout)


@pytest.mark.parametrize("place", PLAYBOOKS)
def test_a_playbook_names_real_modules_roles_and_options(module_pages, place):
    for play in (entry for entry in DOCUMENTS[place] if "hosts" in entry):
        assert set(play) <= set(Play.fattributes)
        for role in play.get("roles", []):
            name = role if isinstance(role, str) else role.get("role") or role["name"]
            assert name in {f"portside.k8s.{path.name}" for path in PROJECT.glob("roles/*")}
    for name, given in map(module_of, tasks_in(DOCUMENTS[place])):
        options = module_pages[name]["doc"].get("options", {})
        if isinstance(given, dict):
            assert set(given) <= set(options), name
            assert {key for key, option in options.items() if option.get("required")} <= set(given), name


def test_every_variable_with_our_prefix_is_a_setting():
    found = {(page, name) for page, text in PAGES.items() for name in re.findall(r"\bportside_(\w+)\b(?!\*)", text)}
    assert ("README.md", "kubernetes_version") in found
    assert not {(page, name) for page, name in found if name not in SETTINGS}


def test_every_name_in_our_namespace_exists():
    patterns = ("playbooks/*.yml", "roles/*", "plugins/modules/*.py", "plugins/filter/*.py", "plugins/lookup/*.py")
    real = {path.stem for pattern in patterns for path in PROJECT.glob(pattern)}
    real |= set(yaml.safe_load((PROJECT / "meta/runtime.yml").read_text()).get("action_groups", ()))
    found = {(page, name) for page, text in PAGES.items() for name in re.findall(r"portside\.k8s\.([a-z_]+)", text)}
    assert ("README.md", "site") in found
    assert not {(page, name) for page, name in found if name not in real}


def strings_in(node):
    """With … for each value in an f-string. Docstrings are no messages."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "…" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from strings_in(child)


def test_troubleshooting_quotes_messages_that_we_print():
    sources = [path for path in PROJECT.glob("plugins/**/*.py") if path.parent.name not in ("modules", "doc_fragments")]
    strings = [text for path in sources for text in strings_in(ast.parse(path.read_text()))]
    ours = PAGES["docs/troubleshooting.md"].partition("\n## Our messages\n")[2].partition("\n## ")[0]
    quotes = [quote for cell in re.findall(r"(?m)^\| (`.*?) \| ", ours) for quote in re.findall("`(.*?)`", cell)]
    assert "the proxy is unreachable" in quotes

    def is_printed(quote):
        pattern = re.compile(".*".join(map(re.escape, quote.split(" … "))))
        return any(map(pattern.search, strings))

    assert [quote for quote in quotes if not is_printed(quote)] == []


@cache
def anchors(path):
    """As GitHub and GitLab derive them."""
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", path.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", FENCE.sub("", PAGES[page])):
        name, _, anchor = link.partition("#")
        yield link, ((PROJECT / page).parent / name if name else PROJECT / page).resolve(), anchor


def test_every_relative_link_and_anchor_resolves():
    assert not [
        f"{page}: {link}"
        for page in PAGES
        for link, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


def test_the_readme_links_to_every_page():
    assert set(PROJECT.glob("docs/*.md")) <= {target for _, target, _ in links("README.md")}
