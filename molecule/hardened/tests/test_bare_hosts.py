"""Make the company's CAs that the inventory names, and see flawed ones refused before any host changes."""

from tests.support import company
from tests.support.cluster import fingerprints, run, site

HOSTS = ("cp1", "w1")


def test_the_companys_chain_passes_with_the_root_first():
    root = company.issue("CN=Example Root")
    own = company.issue("CN=Example Cluster", root)
    company.save("root", root)
    company.save("cluster", own)
    (company.FOLDER / "chain.crt").write_text(root.cert + own.cert)
    assert "portside_cluster_ca: " in run("playbooks/validate.yml").succeeded().output


def test_a_wrong_key_and_a_ca_that_ends_soon_are_refused():
    root, own, before = company.load("root"), company.load("cluster"), fingerprints(HOSTS)
    site(cluster_ca={"cert": own.cert, "key": root.key}).failed_with("belongs to no certificate in cert")
    ending = company.issue("CN=Ending", root, days=(-1, 300))
    site(cluster_ca=ending.setting(root)).failed_with("portside_cluster_ca: the CA ends within a year")
    assert fingerprints(HOSTS) == before


def test_a_dry_run_names_the_ca_and_does_not_show_its_key():
    before = fingerprints(HOSTS)
    done = site("--check", "--diff", "-vvv").succeeded()
    assert "write the CA to /etc/kubernetes/pki/ca.crt" in done.text
    assert company.load("cluster").key.splitlines()[2] not in done.output
    assert fingerprints(HOSTS) == before
