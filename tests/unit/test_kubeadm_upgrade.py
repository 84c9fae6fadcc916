"""What follows when `kubeadm upgrade` fails. A script prints what kubeadm 1.34 does."""

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.kubeadm import kubeadm
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError

LATE = '[ERROR CreateJob]: Job "upgrade-health-check-1" in the namespace "kube-system" did not complete in 15s'


def failing_once(folder, complaint):
    script = folder / "kubeadm"
    script.write_text(f"#!/bin/sh\necho $1 $2 >>$0.calls; [ $(wc -l <$0.calls) = 2 ] || ! echo '{complaint}' >&2\n")
    script.chmod(0o755)
    return str(script)


def test_it_is_tried_again_if_its_job_was_late(tmp_path):
    kubeadm.upgrade(failing_once(tmp_path, LATE), "apply", {})
    assert (tmp_path / "kubeadm.calls").read_text() == "upgrade apply\n" * 2


def test_any_other_failure_ends_it(tmp_path):
    with pytest.raises(PortsideError, match="NotReady control-planes"):
        kubeadm.upgrade(failing_once(tmp_path, "[ERROR ControlPlaneNodesReady]: NotReady control-planes"), "apply", {})
