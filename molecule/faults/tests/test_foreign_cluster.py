"""apiserver_args and cluster_info on a cluster that we did not build."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.cluster import apiserver_flag, apiserver_pid, everywhere, kubectl, modules, on
from tests.support.playbooks import eventually

MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml"


def change(arguments=(), **options):
    return modules("cp1", ("apiserver_args", options), arguments=arguments)[0]


def test_a_change_keeps_the_patch_and_a_flag_added_by_hand():
    on("cp1", rf"sed -i 's/^    - kube-apiserver$/&\n    - --profiling=false/' {MANIFEST}")
    eventually(lambda: on("cp1", "pgrep -f 'kube-apiserve[r] .*--profiling=false'"), 90)
    result = change(args={"audit-log-maxage": 14, "shutdown-watch-termination-grace-period": "2s"})
    assert (result["restarted"], result["unmanaged"]) == (True, ["profiling"])
    assert apiserver_flag("audit-log-maxage") == everywhere("14")
    assert apiserver_flag("profiling") == (["false"], ["false"], [])
    assert "cpu: 123m" in on("cp1", f"cat {MANIFEST}")


def test_the_hand_edit_is_reported_and_exclusive_shows_its_removal():
    (info,) = modules("cp1", ("cluster_info", {}))
    assert [(each["name"], each["configmap"], each["process"]) for each in info["disagreements"]] == [
        ("profiling", [], ["false"])
    ]
    before = apiserver_pid()
    diff = change(["--check", "--diff"], args={"audit-log-maxage": 14}, exclusive=True)["diff"][0]
    assert ("--profiling=false" in diff["before"], "--profiling=false" in diff["after"]) == (True, False)
    assert apiserver_pid() == before


def test_the_flag_outlasts_kubeadms_upgrade_and_goes_when_it_is_removed():
    on("cp1", "kubeadm upgrade node phase control-plane --etcd-upgrade=false --patches=/root/patches")
    eventually(lambda: kubectl("get", "--raw=/readyz"))
    assert apiserver_flag("profiling") == everywhere()
    assert apiserver_flag("audit-log-maxage") == everywhere("14")
    assert change(state="absent", args=["audit-log-maxage"])["restarted"]
    assert apiserver_flag("audit-log-maxage") == everywhere()


def test_two_runs_at_once_take_turns():
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda args: change(args=args), [{"event-ttl": "2h"}, {"audit-log-maxsize": 9}]))
    assert [result["restarted"] for result in results] == [True, True]
    assert (apiserver_flag("event-ttl"), apiserver_flag("audit-log-maxsize")) == (everywhere("2h"), everywhere("9"))
