"""Variables that Ansible would leave out without a word."""

from tests.support.inventories import INI, validated


def lay_out(folder, texts, links):
    for name in (*texts, *links):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text)
    for name in links:
        (folder / name).symlink_to("unmounted")


def test_dangling_links_and_hidden_files_are_refused(tmp_path):
    links = ["group_vars/all.yml", "group_vars/workers/deep/proxy.yml", "host_vars/w1", "more/host_vars"]
    texts = {"host_vars/w2.yml": "a: 1", "host_vars/w2.yaml": "vault_password: x", "more/labels.ini": "[workers]\n"}
    lay_out(tmp_path, texts, links)
    validated(tmp_path, INI, "-i", tmp_path / "more/labels.ini").failed_with(
        *(f"{name} is a link to unmounted, which does not exist" for name in links),
        "w2.yaml is not read, as Ansible stops at",
    )


def test_another_inventorys_files_are_a_warning_and_an_editors_are_nothing(tmp_path):
    texts = {"group_vars/k8s_cluster/x.yml": "portside_cni: calico", "group_vars/all.yml": "---\n# moved\n"}
    lay_out(tmp_path, texts, ["group_vars/all/.#vault.yml", "group_vars/all/old~", "host_vars/db1.yml"])
    text = validated(tmp_path, INI).succeeded().text
    assert "k8s_cluster/x.yml is not read, as the inventory has no group k8s_cluster" in text
    assert "db1.yml is not read, as the inventory has no host db1" in text
    assert "group_vars/all" not in text
