"""Install the greeter."""

from ..._host.kube.kubectl import Kubectl
from ..._ops.kube import add_on, kube_apply
from .description import GREETER


def daemon_set(cluster_name):
    script = 'echo "Greetings to $0" | tee /greeter/greeting; trap exit TERM; sleep 3600 & wait'
    container = {
        "name": "greeter",
        "image": "docker.io/library/busybox:latest",
        "imagePullPolicy": "IfNotPresent",
        "command": ["sh", "-c", script, cluster_name],
        "volumeMounts": [{"name": "own", "mountPath": "/greeter"}],
    }
    volume = {"name": "own", "hostPath": {"path": GREETER.paths[0], "type": "DirectoryOrCreate"}}
    labels = {"app": "greeter"}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [container], "volumes": [volume]}}
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": "greeter", "namespace": "kube-system"},
        "spec": {"selector": {"matchLabels": labels}, "template": pod},
    }


def plan(options):
    kubectl, objects = Kubectl(options["kubeconfig"]), [daemon_set(options["cluster_name"])]

    def install(result):
        add_on.converge(result, kubectl, GREETER.setting, GREETER.name, objects, kube_apply.wait_seconds(options))

    return kube_apply.once_there_is_a_cluster(kubectl, "install the greeter", install)
