"""The files with which root can run crictl, kubectl and etcdctl on a node."""

from __future__ import annotations

from ..base.units import BIN, HEADER
from .containerd_config import SOCKET

CRICTL_FILE = "/etc/crictl.yaml"
CRICTL = f"{HEADER}runtime-endpoint: unix://{SOCKET}\nimage-endpoint: unix://{SOCKET}\ntimeout: 30\n"

ETCDCTL_FILE = f"{BIN}/etcdctl"
_LABELS = 'labels."io.kubernetes.pod.namespace"==kube-system,labels."io.kubernetes.container.name"==etcd'
# The program is found by the pod's labels. Any pod can have a process that is named etcd.
ETCDCTL = f"""\
#!/bin/sh
{HEADER}# Runs the etcdctl of this node's etcd pod, with the certificates for that etcd.
PATH=$PATH:{BIN}
pki=/etc/kubernetes/pki/etcd
if [ ! -r $pki/healthcheck-client.key ]; then
  echo "etcdctl: cannot read $pki/healthcheck-client.key. Use sudo, on a control plane that runs etcd." >&2
  exit 1
fi
ids=$(ctr --namespace=k8s.io containers list --quiet '{_LABELS}')
for pid in $(ctr --namespace=k8s.io tasks list | grep -F "${{ids:-no container}}" | awk '{{print $2}}'); do
  for program in /proc/$pid/root/usr/local/bin/etcdctl /proc/$pid/root/usr/bin/etcdctl; do
    [ -x "$program" ] && exec "$program" --cacert=$pki/ca.crt --cert=$pki/healthcheck-client.crt \\
      --key=$pki/healthcheck-client.key "$@"
  done
done
echo "etcdctl: etcd does not run on this node. Try another control plane." >&2
exit 1
"""
