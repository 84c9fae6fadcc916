"""offline_bundle.yml with the real crane, skopeo, helm, kubectl and kubeadm, behind squid. No host can be reached."""

import json
import re
import shutil
import tarfile
from types import SimpleNamespace

import pytest

from tests.lab import layout
from tests.lab.shell import run, write
from tests.support import charts, controller, servers, upstream_sites
from tests.support.upstream_sites import sha256

BUNDLE = "portside.k8s.offline_bundle"
TRAEFIK, BUSYBOX = "docker.io/library/traefik:v3.7.11", "docker.io/library/busybox:1.37"
SECRET = "a-value-of-the-users"


def deployment(name, image, **container):
    spec = {"containers": [{"name": "main", "image": image, **container}]}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name},
        "spec": {"template": {"spec": spec}},
    }


def index_of(path):
    with tarfile.open(path) as archive:
        return json.load(archive.extractfile("bundle.json"))


@pytest.fixture(scope="module")
def world(tmp_path_factory, ca, squid):
    """The sites, an inventory's settings, and the bundle that was written for them."""
    folder = tmp_path_factory.mktemp("offline")
    with servers.web_site(folder, ca) as site, servers.registry(folder, ca) as port:
        registry = upstream_sites.Registry(port, ca)
        for reference in (*upstream_sites.kubeadm_images(), TRAEFIK, BUSYBOX, "quay.io/team/helper:latest"):
            registry.push(reference)
        pinned = "quay.io/team/web@" + registry.push("quay.io/team/web:1")
        registry.push("quay.io/team/base:2", ["amd64"])
        site.pages.update(upstream_sites.program_pages())
        site.pages["/charts/shop-1.0.0.tgz"] = charts.archive(folder).read_bytes()
        site.pages["/charts/index.yaml"] = charts.index(folder).read_bytes()
        site.pages["/web.yml?signature=s1gned"] = json.dumps(deployment("web", pinned.replace("@", ":1@"))).encode()
        site.pages["/base.yml"] = json.dumps(deployment("base", "quay.io/team/base:1")).encode()
        overlay = {"resources": [f"{site.https}/base.yml"], "images": [{"name": "quay.io/team/base", "newTag": "2"}]}
        write(folder / "overlay/kustomization.yaml", json.dumps(overlay))
        values = {"web": True, "tag": "1.37", "greeting": SECRET}
        login = {"username": layout.MIRROR_USER, "password": layout.MIRROR_PASSWORD}
        settings = {
            **squid.options,
            "ca_certificates": ca.read_text(),
            "cni": "bridge",
            "download_mirrors": {
                f"https://{name}": f"{site.https}/{name}" for name in ("dl.k8s.io", "github.com", "get.helm.sh")
            },
            "registry_mirrors": {
                name: {"url": f"https://{servers.SITE}:{port}", **login}
                for name in ("registry.k8s.io", "docker.io", "quay.io")
            },
            "manifests": [
                f"{site.https}/web.yml?signature=s1gned",
                str(folder / "overlay"),
                {"chart": "shop", "repo": f"{site.https}/charts", "version": "1.0.0", "values": values},
            ],
            "offline_images": "quay.io/team/helper",
            "offline_bundle": str(folder / "bundle.tar"),
            "architectures": "x86_64, linux/arm64",
            "packages": ["nfs-common"],
        }
        inventory = controller.inventory(folder / "hosts.yml", cp1="192.0.2.11", w1="192.0.2.21")

        def play(name, *arguments, environment=None, **changed):
            return controller.run(name, inventory, *arguments, environment=environment, **{**settings, **changed})

        first = play(BUNDLE, "-vvv").succeeded()
        path = folder / "bundle.tar"
        yield SimpleNamespace(
            site=site,
            registry=registry,
            settings=settings,
            play=play,
            first=first,
            path=path,
            pinned=pinned,
            log=folder / "registry.log",
        )


def test_the_bundle_has_every_image_and_program_and_tar_and_sha256sum_check_it(world, tmp_path):
    index = index_of(world.path)
    of_manifests = {world.pinned, "quay.io/team/base:2", BUSYBOX, "quay.io/team/helper:latest"}
    assert set(index["images"]) == {*upstream_sites.kubeadm_images(), TRAEFIK, *of_manifests}
    assert {name for name, image in index["images"].items() if set(image["blobs"]) != {"amd64", "arm64"}} == {
        "quay.io/team/base:2"
    }
    assert "quay.io/team/base:2: it is not published for arm64" in world.first.text
    assert f"sha256:{index['images'][world.pinned]['digest']}" == world.pinned.partition("@")[2]
    programs = {
        f"https:/{path}": sha256(page) for path, page in upstream_sites.program_pages().items() if "sha256" not in path
    }
    assert (index["format"], len(programs), programs.items() - index["files"].items()) == (1, 14, set())

    run("tar", "-xf", world.path, "-C", tmp_path)
    run("env", f"--chdir={tmp_path}", "sha256sum", "--check", "bundle.json.sha256")
    blobs = list((tmp_path / "blobs/sha256").iterdir())
    assert sha256(upstream_sites.BASE_LAYER) in [blob.name for blob in blobs]
    assert [blob for blob in blobs if sha256(blob.read_bytes()) != blob.name] == []
    assert [path.name for path in world.path.parent.glob(".*")] == []


def test_the_packages_are_listed_and_no_secret_is_printed_or_stored(world):
    assert re.search("Debian and Ubuntu: ca-certificates .*nfs-common .*python3-yaml", world.first.output)
    assert re.search("The Red Hat family: .*container-selinux .*python3-pyyaml", world.first.output)
    stored = world.path.read_bytes()
    for secret in (SECRET, "s1gned", layout.MIRROR_PASSWORD, layout.PROXY_PASSWORD):
        assert secret not in world.first.output
        assert secret.encode() not in stored
    assert world.path.stat().st_mode & 0o077 == 0


def test_a_second_run_fetches_no_program_and_no_layer_and_only_a_moved_tag_changes_the_file(world, tmp_path):
    copy = shutil.copy2(world.path, tmp_path)
    pages, logged = dict(world.site.pages), len(world.log.read_text())
    world.site.pages.update({path: (500, {}, b"") for path in upstream_sites.program_pages()})
    try:
        assert world.play(BUNDLE, offline_bundle=copy).succeeded().changed == {"cp1": 0}
        assert "/blobs/" not in world.log.read_text()[logged:]
        moved = world.registry.push("quay.io/team/helper:latest", content="newer")
        assert world.play(BUNDLE, offline_bundle=copy).succeeded().changed == {"cp1": 1}
    finally:
        world.site.pages.update(pages)
        world.registry.push("quay.io/team/helper:latest")
    assert f"sha256:{index_of(copy)['images']['quay.io/team/helper:latest']['digest']}" == moved


def test_skopeo_gives_the_same_file_and_without_either_program_the_run_says_how_to_get_one(world, tmp_path):
    environment, path = {"PATH": f"{tmp_path}:/usr/bin:/bin"}, tmp_path / "other.tar"
    if shutil.which("crane", path=environment["PATH"]) or shutil.which("skopeo", path=environment["PATH"]):
        pytest.skip("this machine has a crane or a skopeo of its own")
    world.play(BUNDLE, environment=environment, offline_bundle=str(path)).failed_with("apt install skopeo")
    (tmp_path / "skopeo").symlink_to(layout.VENV_BIN / "skopeo")
    world.play(BUNDLE, environment=environment, offline_bundle=str(path)).succeeded()
    assert sha256(path.read_bytes()) == sha256(world.path.read_bytes())


def test_a_failed_run_names_each_image_and_leaves_the_earlier_file(world, tmp_path):
    copy = shutil.copy2(world.path, tmp_path)
    world.registry.push("quay.io/team/mainframe:1", ["s390x"])
    failed = world.play(BUNDLE, offline_bundle=copy, offline_images=["quay.io/team/none:1", "quay.io/team/mainframe:1"])
    failed.failed_with(
        "the image quay.io/team/none:1: ", "quay.io/team/mainframe:1: it is not published for amd64, arm64"
    )
    assert [path.name for path in tmp_path.iterdir()] == ["bundle.tar"]
    assert index_of(copy) == index_of(world.path)


def test_a_program_that_differs_from_its_pin_and_a_file_of_the_users_are_refused(world, tmp_path):
    path = tmp_path / "bundle.tar"
    pinned = world.play(BUNDLE, offline_bundle=str(path), checksums={"kubelet": "0" * 64})
    pinned.failed_with("checksum mismatch", "portside_checksums.kubelet")
    write(path, "notes")
    world.play(BUNDLE, offline_bundle=str(path)).failed_with("exists, and is no offline bundle")
    assert path.read_text() == "notes"


def test_validate_accepts_the_bundle_with_other_values_and_asks_no_site(world):
    *others, chart = world.settings["manifests"]
    asked = len(world.site.seen)
    changed = {**chart, "values": {**chart["values"], "greeting": "another"}}
    world.play("portside.k8s.validate", manifests=[*others, changed]).succeeded()
    assert len(world.site.seen) == asked


def test_all_that_the_bundle_lacks_is_named_before_any_host_is_contacted(world):
    *_, chart = world.settings["manifests"]
    manifests = [
        f"{world.site.https}/web.yml?signature=other",
        {**chart, "values": {"web": True, "tag": "1.38"}},
        {**chart, "release": "next", "version": "1.1.0"},
        deployment("eager", "busybox:1.37", imagePullPolicy="Always"),
    ]
    refused = world.play(
        "portside.k8s.site",
        manifests=manifests,
        versions={"runc": "1.4.1"},
        registry_mirrors={},
        checksums={"kubelet": "0" * 64},
    )
    refused.failed_with(
        "lacks https://github.com/opencontainers/runc/releases/download/v1.4.1/runc.amd64",
        f"lacks {world.site.https}/web.yml",
        "lacks the image docker.io/library/busybox:1.38",
        f"lacks the chart shop 1.1.0 of {world.site.https}/charts",
        "Deployment eager pulls docker.io/library/busybox:1.37 at each start",
        "portside_checksums.kubelet is 0000",
        "No host was changed.",
    )
    assert "UNREACHABLE" not in refused.output


def test_a_damaged_part_is_named_before_any_host_is_contacted(world, tmp_path):
    content = bytearray(world.path.read_bytes())
    content[content.index(b"dl.k8s.io/release/v1.34.3/bin/linux/arm64/kubelet\0")] ^= 1
    (path := tmp_path / "bundle.tar").write_bytes(content)
    refused = world.play("portside.k8s.upgrade", offline_bundle=str(path))
    refused.failed_with("is damaged or cut short, in https://dl.k8s.io/release/v1.34.3/bin/linux/arm64/kubelet.")
    assert "UNREACHABLE" not in refused.output
