"""Mistakes at the first build, which leave no cluster behind."""

from tests.support.cluster import NODES, on, site


def test_the_kubelets_get_other_paths_to_the_clusters_ca():
    for host in NODES:
        on(host, "for name in first second; do ln -s /etc/kubernetes/pki/ca.crt /etc/$name-ca.crt; done")
        assert on(host, "readlink /etc/first-ca.crt") == "/etc/kubernetes/pki/ca.crt\n"


def test_a_misspelt_flag_is_refused_before_kubeadm_starts():
    site(scheduler_args={"profilng": False}).failed_with("unknown flag: --profilng. Did you mean profiling?")
    site(scheduler_args={"profile": False}).failed_with("kube-scheduler refuses its flags: unknown flag: --profile.")
    assert on("cp1", "find /etc/kubernetes -name '*.yaml' -o -name ca.crt") == ""


def test_the_kubelet_checks_its_fields_before_kubeadm_starts():
    site(kubelet_config={"podsPerCore": -1}).failed_with("the kubelet refuses its configuration", "podsPerCore")
    assert on("cp1", "find /etc/kubernetes -name '*.yaml' -o -name ca.crt") == ""


def test_a_flag_that_names_a_missing_file_is_refused():
    site(apiserver_args={"audit-policy-file": "/srv/audit.yaml"}).failed_with("/srv/audit.yaml", "no such file")


def test_a_flag_that_stops_the_server_ends_the_build_with_its_error():
    site(apiserver_args={"tls-min-version": "VersionTLS99"}).failed_with("API server keeps exiting", "VersionTLS99")
