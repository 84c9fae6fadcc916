"""The lab's cluster as the tests see it: from the controller, with witnesses other than our own code."""

import json
import os
import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import kubernetes
import yaml

from tests.lab import layout
from tests.support import playbooks

NODES = {"cp1": "10.99.0.11", "w1": "10.99.0.21", "w2": "10.99.0.22"}
ARTIFACTS = layout.INVENTORY.parent / ".portside"
KUBECONFIG = ARTIFACTS / "admin.conf"
SCENARIO = Path(os.environ.get("MOLECULE_SCENARIO_DIRECTORY", layout.PROJECT / "molecule/default"), "inventory.yml")
PROXY_URL = "http://svc:p%40ss%25w0rd@proxy.example.com:3128"


def command(*words, stdin=""):
    done = subprocess.run(words, input=stdin, capture_output=True, text=True, errors="replace", timeout=180)
    assert done.returncode == 0, f"{words}: {done.stdout}{done.stderr}"
    return done.stdout


def labctl(*words, stdin=""):
    return command(layout.PROJECT / "tests/lab/labctl", *words, stdin=stdin)


def power_cycle(*hosts):
    """All are off before the first comes back."""
    for verb in ("stop", "start"):
        for host in hosts:
            labctl(verb, host)


def on(host, script, stdin=""):
    return labctl("on", host, "sh", "-ec", script, stdin=stdin)


def kubectl(*words, stdin=""):
    return command("kubectl", f"--kubeconfig={KUBECONFIG}", *words, stdin=stdin)


def fetch_kubeconfig():
    """For a cluster that site.yml has not built."""
    KUBECONFIG.parent.mkdir(exist_ok=True)
    KUBECONFIG.write_text(on("cp1", "cat /etc/kubernetes/admin.conf"))


def curl(url):
    return command("curl", "-fsSk", "--max-time", "5", url)


def api():
    return kubernetes.client.CoreV1Api(kubernetes.config.new_client_from_config(str(KUBECONFIG)))


def run(name, *arguments, inventory=layout.INVENTORY, kill_when=None, **settings):
    variables = {f"portside_{key}": value for key, value in settings.items()}
    return playbooks.playbook(
        name, "-i", inventory, "-i", SCENARIO, *arguments, variables=variables, kill_when=kill_when
    )


def site(*arguments, **settings):
    return run("site.yml", *arguments, **settings)


def roles(*names, play=None, **settings):
    """Run roles in a play that has nothing of our playbooks: no variable, strategy or error handling."""
    own = {"hosts": "control_plane:workers", "become": True, "gather_facts": False, **(play or {})}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "play.yml").write_text(json.dumps([{**own, "roles": [f"portside.k8s.{name}" for name in names]}]))
        return run(f"{folder}/play.yml", **settings)


def inventory_without_workers(path):
    content = json.loads(layout.INVENTORY.read_text())
    del content["all"]["children"]["workers"]
    path.write_text(json.dumps(content))
    return path


def modules(host, *steps, arguments=()):
    play = {"hosts": host, "become": True}
    return playbooks.tasks(play, steps, "-i", layout.INVENTORY, *arguments)[0]


def publish(url, content):
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(content if isinstance(content, str) else json.dumps(content))
        file.flush()
        labctl("publish", file.name, url)


def proxy_log():
    rows = [line.split() for line in labctl("proxy-log").splitlines()]
    return [
        SimpleNamespace(client=row[2], status=row[3].split("/")[1], url=row[6], user=row[7], port=row[-1])
        for row in rows
    ]


def restart_squid(after, stdin=""):
    on("gateway", f"{after}; systemctl restart squid", stdin=stdin)
    playbooks.eventually(lambda: on("gateway", "ss -Hltn | grep :3130"))


def pid(host, unit):
    return on(host, f"systemctl show --property=MainPID --value {unit}").strip()


def _environment_of(host, process):
    entries = on(host, f"cat /proc/{process}/environ").split("\0")
    return dict(entry.split("=", 1) for entry in entries if entry)


def environment(host, unit):
    return _environment_of(host, pid(host, unit))


def pod_proxy_variables(program, host="cp1"):
    found = _environment_of(host, on(host, f"pgrep -x {program[:15]}").strip())
    return {name: value for name, value in found.items() if name.lower().endswith("_proxy")}


def pull(name, host="w1"):
    """Make containerd ask the registry, although it has the image."""
    placed = f"--overrides={json.dumps({'spec': {'nodeName': host}})}"
    kubectl(
        "run", name, "--image=busybox:latest", "--image-pull-policy=Always", "--restart=Never", placed, "--", "true"
    )
    kubectl("wait", "--for=jsonpath={.status.phase}=Succeeded", "--timeout=90s", f"pod/{name}")


def diagnose(*arguments, **settings):
    """The run, with its table as `rows`: node, outcome, way, rule and URL."""
    done = run("playbooks/diagnose.yml", *arguments, **settings).succeeded()
    table = done.output.partition("\nNODE ")[2].partition("\n\n")[0]
    done.rows = [tuple(re.split(" {2,}", line)) for line in table.splitlines()[1:]]
    return done


def holders_of(host, *secrets):
    """The files that hold one of these texts, with their modes."""
    search = "grep -rlsF -f - /etc /usr/local /var/lib /var/log /var/tmp /tmp /home /root /run -D skip"
    found = on(host, f"{search} --exclude-dir=io.containerd.* || true", stdin="\n".join(secrets)).split()
    return {path: on(host, f"stat -c %a {path}").strip() for path in found}


def apiserver_pid():
    return on("cp1", "pgrep -x kube-apiserver").strip()


def everywhere(*values):
    return (list(values),) * 3


def apiserver_flag(name):
    return flag("kube-apiserver", name)


def flag_values(words, name):
    return [word.partition("=")[2] for word in words if word.startswith(f"--{name}=")]


def flag(program, name):
    """The flag's values in the process, in the manifest and in kubeadm's ConfigMap."""
    # The controller manager and the scheduler exit when the API server is away, and start again after a pause.
    running = playbooks.eventually(lambda: on("cp1", f"cat /proc/$(pgrep -x {program[:15]} || echo none)/cmdline"), 320)
    process = running.split("\0")
    pod = yaml.safe_load(on("cp1", f"cat /etc/kubernetes/manifests/{program}.yaml"))
    stored = api().read_namespaced_config_map("kubeadm-config", "kube-system").data["ClusterConfiguration"]

    sections = yaml.safe_load(stored)
    keys = {
        "kube-apiserver": "apiServer",
        "kube-controller-manager": "controllerManager",
        "kube-scheduler": "scheduler",
    }
    extra = (sections["etcd"]["local"] if program == "etcd" else sections.get(keys[program], {})).get("extraArgs", [])
    return (
        flag_values(process, name),
        flag_values(pod["spec"]["containers"][0]["command"], name),
        [e["value"] for e in extra if e["name"] == name],
    )


def hello_pods():
    pods = api().list_namespaced_pod("default", label_selector="app=hello").items
    return [pod for pod in pods if not pod.metadata.deletion_timestamp]


def assert_pods_talk_across_nodes():
    """A pod on another node gets an app pod's answer, and is logged there under its own address."""
    target = hello_pods()[0]
    elsewhere = json.dumps({"spec": {"nodeName": "w1" if target.spec.node_name != "w1" else "w2"}})
    request = ("wget", "-qO-", f"http://{target.status.pod_ip}:8080")
    kubectl("delete", "pod", "visitor", "--ignore-not-found")
    kubectl("run", "visitor", "--image=busybox:latest", "--restart=Never", f"--overrides={elsewhere}", "--", *request)
    kubectl("wait", "--for=jsonpath={.status.phase}=Succeeded", "--timeout=90s", "pod/visitor")
    assert kubectl("logs", "visitor") == f"Hello from {target.metadata.name}\n"
    assert f"{api().read_namespaced_pod('visitor', 'default').status.pod_ip}]" in kubectl("logs", target.metadata.name)


def assert_ingress_answers(*hosts):
    def answers(url):
        assert re.fullmatch(r"Hello from hello-\S+\n", curl(url))

    for host in hosts:
        for scheme in ("http", "https"):
            playbooks.eventually(partial(answers, f"{scheme}://{layout.address(host)}/"))


def fingerprint(host):
    """What a run could change on a host: files, packages, routes, sysctls and services."""
    return on(
        host,
        """
        places="/etc /usr/local /opt /var/lib/portside /var/lib/dpkg/status"
        find $places -printf '%p %m %s %T@\\n' 2>/dev/null | sort
        ip route; sysctl net.ipv4.ip_forward
        systemctl show --property=MainPID containerd kubelet
        """,
    )


def fingerprints(hosts):
    return {host: fingerprint(host) for host in hosts}


def in_pod(host, script, **container):
    """What a script prints in a new pod on that node."""
    listed = [{"name": "once", "image": "busybox:latest", "command": ["sh", "-c", script], **container}]
    spec = {"nodeName": host, "restartPolicy": "Never", "containers": listed}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"generateName": "once-"}, "spec": spec}
    name = kubectl("create", "-oname", "-f-", stdin=json.dumps(pod)).strip()
    try:
        kubectl("wait", "--for=jsonpath={.status.phase}=Succeeded", "--timeout=170s", name)
    except AssertionError:
        raise AssertionError(kubectl("describe", name)) from None
    printed = kubectl("logs", name)
    kubectl("delete", "--wait=false", name)
    return printed


def kubelet_runs_with(host):
    return json.loads(kubectl("get", f"--raw=/api/v1/nodes/{host}/proxy/configz"))["kubeletconfig"]


def cordoned():
    return kubectl("get", "nodes", "--field-selector=spec.unschedulable=true", "-ojsonpath={..metadata.name}").split()
