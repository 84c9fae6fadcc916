"""apt and dnf, with the files that we write for them, against squid."""

import subprocess

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.proxy import dnf_files, proxy_files
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy.proxy import ProxySettings
from tests.lab.programs import TOOLS

DNF_CONF = dnf_files.File("[main]\ngpgcheck=1\nretries=1\nskip_if_unavailable=True\n", 0o644)


@pytest.mark.parametrize("user", ["svc", "CORP\\svc", "odd"])
def test_apt_authenticates_with_its_file_and_skips_the_proxy_for_a_cidr(squid, site, tmp_path, user):
    site.pages["/file"] = b"content"
    options = {
        **squid.options,
        "proxy_username": user,
        "proxy_password": squid.accounts[user],
        "no_proxy": "127.0.0.0/8",
    }
    urls = [f"{site.http}/file", f"{site.by_address}/file"]
    (tmp_path / "apt.conf").write_text(proxy_files.apt_configuration(ProxySettings().updated(options), urls))
    for number, url in enumerate(urls):
        helper = ["/usr/lib/apt/apt-helper", "-c", tmp_path / "apt.conf", "-oAPT::Sandbox::User=root", "download-file"]
        subprocess.run([*helper, url, tmp_path / str(number)], check=True, capture_output=True)
    assert ["Via" in headers for headers in site.seen] == [True, False]


def dnf(folder):
    """Debian's dnf, in its own tree, where it can write to nothing but the folder."""
    script = f"""
    mount --bind -o ro {TOOLS} {folder}/tree; mount --bind {folder} {folder}/tree/mnt
    mount --rbind /dev {folder}/tree/dev
    TMPDIR=/mnt chroot {folder}/tree dnf --config=/mnt/dnf.conf --setopt=reposdir=/mnt --installroot=/mnt/root \\
      --releasever=9 makecache
    """
    (folder / "tree").mkdir()
    done = subprocess.run(["unshare", "--mount", "sh", "-ec", script], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr + "".join(log.read_text() for log in folder.glob("root/var/log/*.log"))


@pytest.mark.parametrize("user", ["svc", "CORP\\svc", "odd"])
def test_dnf_authenticates_and_reaches_a_repository_in_no_proxy_directly(squid, site, tmp_path, user):
    options = {**squid.options, "proxy_username": user, "proxy_password": squid.accounts[user]}
    settings = ProxySettings().updated({**options, "no_proxy": "127.0.0.0/8"})
    repositories = f"[outside]\nbaseurl={site.http}/$releasever/\n\n[inside]\nbaseurl={site.by_address}/$releasever/"
    for name, file in (("dnf.conf", DNF_CONF), ("test.repo", dnf_files.File(repositories, 0o644))):
        (tmp_path / name).write_text(dnf_files.with_proxy(file, settings).text)
    before = len(squid.requests())
    printed = dnf(tmp_path)
    assert {(f"http://{headers['Host']}", "Via" in headers) for headers in site.seen} == {
        (site.http, True),
        (site.by_address, False),
    }
    assert {(status, port) for status, _, port in squid.requests()[before:]} == {("404", squid.ports[0])}
    assert settings.proxy("http").url not in printed


def test_dnfs_file_is_private_while_it_holds_the_password_and_is_given_back_as_it_was(squid):
    settings = ProxySettings().updated(squid.options)
    ours = dnf_files.with_proxy(DNF_CONF, settings)
    assert ours.mode == 0o600
    assert dnf_files.with_proxy(ours, settings) == ours
    assert dnf_files.without_proxy(ours) == DNF_CONF


def test_what_a_repository_cannot_express_is_reported(squid):
    text = "[mixed]\nbaseurl=https://in.example.com/\n  https://out.example.com/\n[own]\nbaseurl=http://a/\nproxy=b:1\n"
    settings = ProxySettings().updated({**squid.options, "no_proxy": "in.example.com"})
    assert dnf_files.with_proxy(dnf_files.File(text, 0o644), settings).limits == (
        "dnf takes one way to all URLs of the repository mixed, and follows the first.",
        "dnf keeps the proxy that the repository own sets for itself.",
    )


def test_dnf_reaches_a_satellite_in_no_proxy_directly_with_its_file_as_subscription_manager_writes_it(
    squid, site, tmp_path
):
    settings = ProxySettings().updated({**squid.options, "no_proxy": "127.0.0.0/8"})
    subscribed = f"[baseos]\nbaseurl = {site.by_address}/9/\n"
    (tmp_path / "redhat.repo").write_text(subscribed)
    for name, file in (("dnf.conf", DNF_CONF), ("epel.repo", dnf_files.File(f"[epel]\nbaseurl={site.http}/9/", 0o644))):
        (tmp_path / name).write_text(dnf_files.with_proxy(file, settings, subscribed).text)
    assert dnf_files.with_proxy(dnf_files.File(subscribed, 0o644), settings, subscribed).text == subscribed
    dnf(tmp_path)
    ways = {(f"http://{headers['Host']}", "Via" in headers) for headers in site.seen}
    assert ways == {(site.http, True), (site.by_address, False)}
