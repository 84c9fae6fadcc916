"""What the hosts have before the build, and must have again after a reset."""

from tests.support.cluster import on, site


def test_the_dry_run_names_the_hosts_own_programs_that_the_build_replaces():
    on(
        "w1",
        "mkdir -p /opt/cni/bin; for path in /usr/local/bin/kubectl /opt/cni/bin/bridge; do echo theirs >$path; done",
    )
    on("w1", "chmod 750 /usr/local/bin/kubectl; ln -s /bin/true /usr/local/bin/runc")
    dry = site("--check", "--diff").succeeded()
    for path in ("/usr/local/bin/kubectl", "/usr/local/bin/runc", "/opt/cni/bin/bridge"):
        assert f"back up {path}" in dry.text
