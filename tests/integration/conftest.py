import importlib
import os
import tempfile
import uuid
from pathlib import Path

import kubernetes
import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from tests.lab import layout, pki
from tests.lab.shell import run
from tests.support import servers

SAMPLES = layout.PROJECT.parent / "shared/samples"
ACCOUNTS = {**layout.PROXY_ACCOUNTS, "odd": "ü \"#$'/:;?\\%41"}


@pytest.fixture(scope="session", autouse=True)
def tools():
    assert (layout.VENV_BIN / "etcd").exists(), "Run `make setup` first."
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", f"{layout.VENV_BIN}:{os.environ['PATH']}")
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def ca(tmp_path_factory):
    certificate = tmp_path_factory.mktemp("ca") / "ca.crt"
    pki.make_ca(certificate)
    return certificate


@pytest.fixture(scope="session")
def kubeconfig(tmp_path_factory, ca):
    with servers.api_server(tmp_path_factory.mktemp("api"), ca) as path:
        yield str(path)


@pytest.fixture(scope="session")
def client(kubeconfig):
    return kubernetes.config.new_client_from_config(kubeconfig)


@pytest.fixture
def core(client):
    return kubernetes.client.CoreV1Api(client)


@pytest.fixture
def namespace(core):
    return core.create_namespace({"metadata": {"name": f"t{uuid.uuid4().hex[:8]}"}}).metadata.name


@pytest.fixture(scope="session")
def squid():
    # pytest's own folders are closed to the user that squid becomes.
    with tempfile.TemporaryDirectory() as folder, servers.proxy(Path(folder), ACCOUNTS) as proxy:
        proxy.accounts = ACCOUNTS
        yield proxy


@pytest.fixture
def site(tmp_path, ca, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(ca))
    with servers.web_site(tmp_path, ca) as served:
        yield served


@pytest.fixture
def helm(kubeconfig, tmp_path):
    """The real helm, as a user would run it."""
    homes = [f"HELM_{name}_HOME={tmp_path}/helm" for name in ("CACHE", "CONFIG", "DATA")]
    return lambda *words: run(
        "env", *homes, f"KUBECACHEDIR={tmp_path}/helm", "helm", f"--kubeconfig={kubeconfig}", *words
    )


@pytest.fixture
def sample():
    def read(name):
        if not (SAMPLES / name).exists():
            pytest.skip(f"upstream's {name} is not part of this project; put it in {SAMPLES} to run this test")
        return (SAMPLES / name).read_bytes()

    return read


@pytest.fixture
def operate(kubeconfig):
    """Carry out an operation that touches only the API server, with its module's defaults."""

    def call(module, planner, check=False, **options):
        spec = importlib.import_module(f"ansible_collections.portside.k8s.plugins.modules.{module}").OPTIONS
        validated = ArgumentSpecValidator(spec).validate({"kubeconfig": kubeconfig, **options})
        assert not validated.error_messages
        plan = planner(validated.validated_parameters)
        return {
            **plan.carry_out(check_mode=check, diff_mode=True),
            **({"warned": plan.warnings} if plan.warnings else {}),
        }

    return call
