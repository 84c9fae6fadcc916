"""The gateway: squid, and behind it an nginx that plays the download sites and registries, and one real registry."""

from __future__ import annotations

import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

from . import host, hosts, pki, registry, squid, upstream
from .layout import (
    CACHE,
    GATEWAY,
    INTERCEPTING_PROXY_PORT,
    INTERNAL_MIRROR,
    MIRROR_PASSWORD,
    MIRROR_USER,
    PACKAGE_MIRROR,
    PROXY_ACCOUNTS,
    PROXY_HOST,
    PROXY_PORT,
    PUBLISHED,
    REGISTRY,
    SECOND_PROXY_PORT,
    SUITES,
    address,
)
from .programs import TOOLS
from .shell import LabError, run, wait_until, write

# The upstream sites listen on the gateway's loopback, so only squid reaches them.
UPSTREAM_ADDRESS = "127.0.0.2"
EMPTY_SITES = (PACKAGE_MIRROR, "ghcr.io", "raw.githubusercontent.com", REGISTRY)
_REGISTRY_ADDRESS = "127.0.0.1:5000"
ACCESS_LOG = "/var/log/squid/access.log"

NGINX = f"""\
server {{
  listen {UPSTREAM_ADDRESS}:80;
  listen {UPSTREAM_ADDRESS}:443 ssl;
  ssl_certificate upstream.crt;
  ssl_certificate_key upstream.key;
  root /srv;
  keepalive_timeout 2s; # squid logs a tunnel only when it closes
  location / {{ try_files /published/$host$uri /cache/sites/$host$uri =404; }}
  location = /v2/ {{ return 200; }}
  location ~ ^/({"|".join(SUITES.values())})/(.*) {{
    try_files /published/$host$uri /cache/$1/packages/$2 =404;
  }}
  location ~ ^/v2/.*/manifests/ {{
    types {{ }}
    default_type application/vnd.oci.image.manifest.v1+json;
    try_files /published/$host$uri /cache/sites/$host$uri =404;
  }}
}}
server {{
  listen {UPSTREAM_ADDRESS}:443 ssl;
  server_name {REGISTRY};
  ssl_certificate upstream.crt;
  ssl_certificate_key upstream.key;
  keepalive_timeout 2s;
  client_max_body_size 0;
  location / {{ proxy_pass http://{_REGISTRY_ADDRESS}; }}
}}
# A company's own mirror, which nodes reach directly. Its certificate is from the intercepting proxy's CA.
server {{
  listen {address(GATEWAY)}:80;
  listen {address(GATEWAY)}:443 ssl;
  ssl_certificate internal.crt;
  ssl_certificate_key internal.key;
  root /srv;
  auth_basic mirror;
  auth_basic_user_file mirror-users;
  if ($host != {INTERNAL_MIRROR}) {{ return 444; }}
  location ~ ^/({"|".join(SUITES.values())})/(.*) {{ auth_basic off; try_files /cache/$1/packages/$2 =404; }}
  location ~ ^/files/(.*) {{ try_files /published/$1 /cache/sites/$1 =404; }}
  location ~ ^/v2/([^/]+)/(.*) {{
    types {{ }}
    default_type application/vnd.oci.image.manifest.v1+json;
    try_files /cache/sites/$1/v2/$2 =404;
  }}
}}
"""

SQUID = f"""\
http_port {PROXY_PORT}
http_port {SECOND_PROXY_PORT}
http_port {INTERCEPTING_PROXY_PORT} ssl-bump tls-cert=/etc/squid/intercept.crt tls-key=/etc/squid/intercept.key
sslcrtd_program /usr/lib/squid/security_file_certgen
sslcrtd_children 2 startup=1
ssl_bump bump all
tls_outgoing_options cafile=/etc/squid/ca.crt
{squid.common_settings("/usr/lib/squid/basic_ncsa_auth", "/etc/squid/users", ACCESS_LOG)}"""


def create(gateway: host.Host) -> None:
    gateway.create_disk(TOOLS)
    gateway.mask("etcd.service", "containerd.service", "nftables.service")
    root = gateway.root
    write(root / "etc/nginx/sites-available/default", NGINX)
    write(root / "etc/nginx/mirror-users", squid.accounts_file({MIRROR_USER: MIRROR_PASSWORD}))
    pki.issue(root / "etc/nginx/internal.crt", [INTERNAL_MIRROR], pki.INTERCEPTING_CA)
    accounts = {MIRROR_USER: MIRROR_PASSWORD}
    write(root / "etc/docker/registry/users", registry.accounts_file(accounts))
    settings = registry.settings(_REGISTRY_ADDRESS, "/var/lib/docker-registry", "/etc/docker/registry/users")
    write(root / "etc/docker/registry/config.yml", settings)
    write(root / "etc/squid/squid.conf", SQUID)
    write(root / "etc/squid/users", squid.accounts_file(PROXY_ACCOUNTS))
    for source in (pki.PUBLIC_CA, pki.INTERCEPTING_CA, pki.INTERCEPTING_CA.with_suffix(".key")):
        write(root / "etc/squid" / source.name, source.read_text())
    # Nothing serves DNS here. With the kernel's refusals rate-limited, look-ups would stall instead of failing.
    write(root / "etc/sysctl.d/lab.conf", "net.ipv4.icmp_ratemask = 0\nnet.ipv4.ip_forward = 0\n")
    PUBLISHED.mkdir(parents=True, exist_ok=True)
    _name_sites(root)
    gateway.define({"/srv/cache": (CACHE, "ro"), "/srv/published": (PUBLISHED, "ro")})


def publish(file: Path, url: str) -> None:
    """Serve the file at the URL until the lab goes down, in place of anything that the lab has there."""
    gateway = hosts.running(GATEWAY)
    parts = urlsplit(url)
    site, path = parts.netloc.lower(), unquote(parts.path).strip("/")
    if parts.scheme not in ("http", "https") or not re.fullmatch(r"[a-z][a-z0-9.-]*", site) or not path:
        raise LabError(f'"{url}" is not of the form https://HOST/PATH, with a host name and no port.')
    if ".." in path.split("/"):
        raise LabError(f'"{url}" has ".." in its path.')
    if not file.is_file():
        raise LabError(f"{file} is not a file.")
    known = site in _sites()
    target = PUBLISHED / site / path
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, target)
    if not known:
        _name_sites(gateway.root)
        run(*gateway.command("systemctl", "restart", "nginx", "squid"))
        wait_until_serving(gateway)


def wait_until_serving(gateway: host.Host) -> None:
    gateway.wait_for("nginx.service", "squid.service")
    listening = gateway.command("ss", "-Hltn", f"sport = :{PROXY_PORT}")
    wait_until(lambda: run(*listening), "squid to listen")


def access_log() -> str:
    return (hosts.existing(GATEWAY).root / ACCESS_LOG.lstrip("/")).read_text()


def _sites() -> list[str]:
    return sorted({*EMPTY_SITES, *(site.name for folder in (upstream.SITES, PUBLISHED) for site in folder.iterdir())})


def _name_sites(root: Path) -> None:
    lines = [f"127.0.0.1 localhost {GATEWAY}", f"{address(GATEWAY)} {PROXY_HOST}"]
    write(root / "etc/hosts", "\n".join([*lines, *(f"{UPSTREAM_ADDRESS} {site}" for site in _sites())]) + "\n")
    pki.issue(root / "etc/nginx/upstream.crt", _sites())
