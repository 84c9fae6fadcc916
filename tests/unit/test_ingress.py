import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._addons.traefik import arguments as ingress_args
from ansible_collections.portside.k8s.plugins.module_utils._addons.traefik import manifest as traefik
from ansible_collections.portside.k8s.plugins.module_utils._addons.traefik import options as ingress
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError

DEFAULTS = {"version": "3.7.1", "mode": "host_port", "http_port": 80, "https_port": 443}
DEFAULTS |= {"redirect_https": False, "gateway_api": False, "default_certificate": None}
DEFAULTS |= {"tcp_services": None, "udp_services": None}
PIECES = st.sampled_from([": ", "#", "'", '"', "$(POD)", "$$", "$", "{{ x }}", "\n", "\\", "=", "--", " ", "é", "0"])
TEXT = st.lists(PIECES).map("".join) | st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]))
LABEL = st.from_regex(r"[A-Za-z0-9]([A-Za-z0-9._-]{0,5}[A-Za-z0-9])?", fullmatch=True)
LABELS = st.dictionaries(LABEL | LABEL.map("example.com/{}".format), LABEL | st.just(""), max_size=3)


def daemon_set(**options):
    items = json.loads(json.dumps(traefik.objects(ingress.settings({**DEFAULTS, **options}))))
    return items, next(item for item in items if item["kind"] == "DaemonSet")["spec"]["template"]


def as_the_kubelet_expands(word):
    return re.sub(r"\$\$|\$\(POD\)", lambda found: "$" if found[0] == "$$" else "expanded", word)


@given(st.dictionaries(st.from_regex(r"log\.[A-Za-z.-]{1,8}", fullmatch=True), TEXT, max_size=4), LABELS, LABELS)
def test_any_arguments_labels_and_selector_survive_into_the_objects(arguments, labels, selector):
    items, template = daemon_set(extra_args=arguments, labels=labels, node_selector=selector)
    words = list(map(as_the_kubelet_expands, template["spec"]["containers"][0]["args"]))
    assert words[len(words) - len(arguments) :] == [f"--{name}={value}" for name, value in arguments.items()]
    assert all(labels.items() <= each["metadata"]["labels"].items() for each in (*items, template))
    assert template["spec"].get("nodeSelector", {}) == selector


@pytest.mark.parametrize(
    "written",
    [
        {"accesslog": True, "log.level": "INFO"},
        {"--accesslog": "true", "log": {"level": "INFO"}},
        {"accesslog": {}, "log.level": ["INFO"]},
        ["--accesslog", "--log.level=INFO"],
        "{'accesslog': True, 'log.level': 'INFO'}",
    ],
)
def test_arguments_have_one_form(written):
    assert ingress_args.normalise(written) == {"accesslog": ["true"], "log.level": ["INFO"]}


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("http-port", "portside_ingress_http_port"),
        ("--https_port", "portside_ingress_https_port"),
        ("default-ssl-certificate", "portside_ingress_default_certificate"),
        ("entryPoints.web.address", "portside_ingress_http_port"),
        ("providers.kubernetesGateway", "portside_ingress_gateway_api"),
        ("enable-ssl-passthrough", "Traefik has no such flag"),
        ("configFile", "ignores every flag"),
    ],
)
def test_a_flag_that_is_ours_or_nginxs_is_refused(name, advice):
    with pytest.raises(PortsideError, match=advice):
        ingress_args.normalise({name: 8181})


def test_a_flag_without_a_value_is_refused():
    with pytest.raises(PortsideError, match=r"log\.level: it has no value"):
        ingress_args.normalise({"log.level": None})


def test_an_argument_replaces_our_default():
    given = {"global.checkNewVersion": True, "providers.kubernetesingress.ingressendpoint.ip": "192.0.2.1"}
    words = daemon_set(extra_args=given)[1]["spec"]["containers"][0]["args"]
    assert [word for word in words if re.search("(?i)checknew|ingressendpoint", word)] == [
        "--global.checkNewVersion=true",
        "--providers.kubernetesingress.ingressendpoint.ip=192.0.2.1",
    ]
