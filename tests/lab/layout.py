"""Where the lab keeps things, and the names, addresses and versions that it uses."""

from __future__ import annotations

import os
import re
from pathlib import Path

from .shell import LabError

PROJECT = Path(__file__).resolve().parents[2]
# `make CORE=newest` sets this variable.
VENV_BIN = PROJECT / (".venv/newest/bin" if os.environ.get("PORTSIDE_CORE") == "newest" else ".venv/bin")
NODE_PYTHON = PROJECT / ".venv/python3.9/bin/python"

HOME = Path("/var/tmp/portside-lab")
CACHE = HOME / "cache"
PKI = HOME / "pki"
# Everything below RUN belongs to the running lab and goes with `labctl down`.
RUN = HOME / "run"
HOSTS = RUN / "hosts"
PUBLISHED = RUN / "published"
SSH_SOCKETS = RUN / "ssh"
INVENTORY = RUN / "inventory/hosts.yml"

SUITES = {"debian12": "bookworm", "debian13": "trixie"}
KUBERNETES = "1.34.3"
# Served too, so that there is a cluster to upgrade.
OLDER_KUBERNETES = "1.33.4"
TRAEFIK = "3.7.1"
HELM = "4.2.0"
AGE = "1.3.1"
CRANE = "0.21.6"
SKOPEO = "1.22.0"
RUNC = "1.4.1"
CNI_PLUGINS = "1.3.0"
COREDNS = "1.8.4"

NETWORK = "10.99.0"
NETWORK6 = "fd00:99::"
GATEWAY = "gateway"
CONTROLLER = "controller"
SSH_USER = "ops"
PROXY_HOST = "proxy.example.com"
PROXY_PORT, SECOND_PROXY_PORT, INTERCEPTING_PROXY_PORT = 3128, 3129, 3130
PROXY_USER, PROXY_PASSWORD = "svc", "p@ss%w0rd"
PROXY_ACCOUNTS = {PROXY_USER: PROXY_PASSWORD, "CORP\\svc": "a@b"}
PACKAGE_MIRROR = "mirror.example.com"
INTERNAL_MIRROR = "internal.example.com"
REGISTRY = "registry.example.com"
MIRROR_USER, MIRROR_PASSWORD = "puller", "m1rror/p@ss"


def address(name: str) -> str:
    if name in (GATEWAY, CONTROLLER):
        return f"{NETWORK}.{1 if name == GATEWAY else 2}"
    return node_address(name)


def node_address(name: str) -> str:
    if not re.fullmatch(r"cp[1-9]|w([1-9]|1[0-9]|20)", name):
        raise LabError(f'"{name}" is not a node name. Use cp1 to cp9 or w1 to w20.')
    return f"{NETWORK}.{10 + int(name[2:]) if name.startswith('cp') else 20 + int(name[1:])}"
