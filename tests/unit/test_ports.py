import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm import intent
from ansible_collections.portside.k8s.plugins.module_utils._model.ports import ports


@pytest.mark.parametrize(
    "written",
    [
        "80,443,30000-32767",
        " 443, 80 ,30000 - 32767,\n",
        [80, "443", "30000-32767"],
        "[80,443,30000-32767]",
        "['80', '443', '30000-32767']",
        "80 443 30000+2767",
        "80,80,443,30000-31000,30500-32767",
    ],
)
def test_a_list_has_one_form(written):
    assert ports.node_ports(written) == "80,443,30000-32767"


@given(st.sets(st.integers(1, 40) | st.integers(65530, 65535), min_size=2))
def test_any_set_survives_its_text(numbers):
    assert ports.port_set(ports.node_ports(sorted(numbers))) == numbers


@pytest.mark.parametrize(
    ("written", "message"),
    [("80,443-", "not a range"), ("80:443", "not a range"), ("80,70000", "not a port"), ("80,9-5", "Write 5-9")],
)
def test_a_bad_list_is_refused(written, message):
    with pytest.raises(PortsideError, match=message):
        ports.node_ports(written)


def test_the_flag_takes_no_list_and_gets_the_enclosing_range():
    with pytest.raises(PortsideError, match="Set node_port_range to the list"):
        intent.read({"apiserver_args": {"service-node-port-range": "80,30000-32767"}})
    asked = intent.read({"node_port_range": "80,30000-32767"})
    assert asked.flags(intent.APISERVER) == {"service-node-port-range": ["80-32767"]}


def test_a_list_past_the_measured_size_is_refused():
    with pytest.raises(PortsideError, match="the limit is 30000"):
        intent.read({"node_port_range": "80,30000-32767,40000"})


@pytest.mark.parametrize(
    ("node_ports", "source", "others", "left"),
    [
        ("30000-50999", "32768-60999", "", None),
        ("30000-51000", "32768-60999", "", 9999),
        ("30000-50999", "32768-60999", "60000", 9999),
        ("30000-51000", "1024-65535", "", None),
        ("30000-32767", "60000-60999", "", None),
    ],
)
def test_the_kernel_keeps_ten_thousand_source_ports(node_ports, source, others, left):
    found = ports.source_port_shortage(node_ports, source, others)
    assert found is None if left is None else f"leaves the kernel {left} of" in found
