"""A cluster that a shell script has built, and what an operator has who wants to adopt it."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor

from tests.lab import images, layout
from tests.support import playbooks
from tests.support.cluster import fetch_kubeconfig, kubectl, labctl, on

FOLDER = layout.INVENTORY.parent
ADOPTED = FOLDER / "adopted.yml"
WRITTEN_INVENTORY = FOLDER / "adopted-inventory.ini"
PACKAGES = "containerd kubeadm kubectl kubelet kubernetes-cni"
# The lab does not serve the default ones, which a bare host downloads.
PLUGINS = {"versions": {"cni_plugins": layout.CNI_PLUGINS}}
VAULT = {"vault_proxy_password": layout.PROXY_PASSWORD}
PASSWORDS = (layout.PROXY_PASSWORD, "p%40ss%25w0rd", "p%%40ss%%25w0rd")
APISERVER = "/etc/kubernetes/manifests/kube-apiserver.yaml"


def script(host, *words):
    return labctl("on", host, "bash", "-s", *words, stdin=(layout.PROJECT / "tests/lab/plain-kubeadm").read_text())


def build(control_planes, workers, endpoint=""):
    with ThreadPoolExecutor() as pool:
        for stage in ("prepare", "network"):
            list(pool.map(lambda host, stage=stage: script(host, stage), [*control_planes, *workers]))
    script("cp1", "init", images.etcd_tag(), endpoint)
    fetch_kubeconfig()
    join = shlex.split(on("cp1", "kubeadm token create --print-join-command"))[2:]
    for host in control_planes[1:]:
        key = on("cp1", "kubeadm init phase upload-certs --upload-certs").split()[-1]
        script(host, "join", *join, "--control-plane", f"--certificate-key={key}")
    for host in workers:
        script(host, "join", *join)
    if not workers:
        kubectl("taint", "nodes", "--all", "node-role.kubernetes.io/control-plane-")
    kubectl("apply", "-f", layout.PROJECT / "tests/lab/demo-app.yml")
    await_pods()


def await_pods():
    kubectl("wait", "--for=condition=Available", "--timeout=170s", "deployments", "--all", "--all-namespaces")
    kubectl("wait", "--for=condition=Ready", "--timeout=170s", "nodes", "--all")


def add_flag_by_hand(host, flag):
    on(host, rf"sed -i 's,^    - kube-apiserver$,&\n    - {flag},' {APISERVER}")
    playbooks.eventually(lambda: on(host, f"pgrep -f 'kube-apiserve[r] .*{flag}'"), 120)
    playbooks.eventually(lambda: kubectl("get", "--raw=/readyz", f"--server=https://{layout.address(host)}:6443"), 120)

    def is_mirrored():
        assert flag in kubectl("get", "pod", f"kube-apiserver-{host}", "--namespace=kube-system", "-ojson")

    playbooks.eventually(is_mirrored, 120)


def inventory_of(*hosts):
    """An inventory of these hosts that says how to reach them, and has no setting."""
    content = json.loads(layout.INVENTORY.read_text())["all"]
    content["vars"] = {name: value for name, value in content["vars"].items() if name.startswith("ansible_")}
    for group in content["children"].values():
        group["hosts"] = {name: own for name, own in group["hosts"].items() if name in hosts}
    (path := FOLDER / "own.yml").write_text(json.dumps({"all": content}))
    return path


def adopt(inventory, *arguments, kill_when=None, **settings):
    variables = {f"portside_{name}": value for name, value in {"adopt_output": str(ADOPTED), **settings}.items()}
    return playbooks.playbook(
        "playbooks/adopt.yml", "-i", inventory, *arguments, variables=variables, kill_when=kill_when
    )


def run_adopted(name, inventory, *arguments, **settings):
    """Run a playbook with nothing but the written settings, the vault's variable, and these settings."""
    variables = {**VAULT, **{f"portside_{key}": value for key, value in settings.items()}}
    (later := FOLDER / "later.json").write_text(json.dumps(variables))
    return playbooks.playbook(name, "-i", inventory, "-e", f"@{ADOPTED}", "-e", f"@{later}", *arguments)


def app_containers():
    """The app's containers, by the IDs that a restart would change."""
    return kubectl("get", "pods", "--selector=app=hello", "-ojsonpath={..containerStatuses[*].containerID}").split()


def api_objects():
    """Every object that does not change by itself, without its status."""
    changing = ("events", "leases", "endpoints", "componentstatuses")
    kinds = [
        each for each in kubectl("api-resources", "--verbs=list", "-oname").split() if not each.startswith(changing)
    ]
    found = json.loads(kubectl("get", ",".join(kinds), "--all-namespaces", "-ojson"))["items"]
    for item in found:
        item.pop("status", None)
        item["metadata"].pop("resourceVersion", None)
    return {(item["kind"], item["metadata"].get("namespace"), item["metadata"]["name"]): item for item in found}


def files_of(host):
    """The content of the host's configuration, programs and state, and its services' processes."""
    places = "/etc /opt /root /usr/local /usr/lib/systemd/system /var/lib/portside /var/lib/dpkg/status"
    return on(
        host,
        f"""
        find {places} /var/lib/kubelet/*.yaml /var/lib/kubelet/*.env -printf '%p %m %s %T@\\n' 2>/dev/null | sort
        systemctl show --property=MainPID containerd kubelet
        """,
    )


def objects_with_password():
    listed = json.loads(kubectl("get", "pods,daemonsets,controllerrevisions,configmaps", "-A", "-ojson"))["items"]
    return [each["metadata"]["name"] for each in listed if any(text in json.dumps(each) for text in PASSWORDS)]


def program_of(host, unit):
    return on(host, f"readlink /proc/$(systemctl show --property=MainPID --value {unit})/exe").strip()


def packaged_files(host):
    """Fails if a package is missing. It lists each of their programs and units that has changed."""
    return on(
        host, f"dpkg --status {PACKAGES} >/dev/null; dpkg --verify {PACKAGES} | grep -E '/(bin|systemd)/' || true"
    )
