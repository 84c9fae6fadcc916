"""Our ConfigMaps in an earlier and in a later format."""

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.kube import records
from ansible_collections.portside.k8s.plugins.module_utils._host.kube.kubectl import Kubectl
from ansible_collections.portside.k8s.plugins.module_utils._model.base import formats
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError


def test_an_update_gives_every_key_the_new_format(kubeconfig, core, monkeypatch):
    kubectl = Kubectl(kubeconfig)
    records.update(kubectl, "made-up", {"name": "a"})
    assert core.read_namespaced_config_map("made-up", "kube-system").data == {"format": "1", "name": '"a"'}

    with monkeypatch.context() as later:
        later.setitem(formats.MIGRATIONS, "made-up", [lambda old: {"names": [old["name"]]}])
        assert records.load(kubectl, "made-up") == {"names": ["a"]}
        records.update(kubectl, "made-up", {"count": 1})
    stored = core.read_namespaced_config_map("made-up", "kube-system").data
    assert stored == {"format": "2", "names": '["a"]', "count": "1"}

    with pytest.raises(PortsideError, match="kube-system/made-up has format 2, from a later release"):
        records.update(kubectl, "made-up", {"name": "b"})
