"""Real servers as plain processes on loopback."""

import http.server
import json
import os
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

from tests.lab import layout, pki, squid
from tests.lab import registry as lab_registry
from tests.lab.programs import TOOLS, WRAPPERS
from tests.lab.shell import run, write
from tests.support.playbooks import eventually

SITE = "downloads.example.com"
FORBIDDEN_SITE = "forbidden.example.com"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def process(log, *command, ready):
    with log.open("w") as output:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        try:
            eventually(lambda: child.poll() is not None or ready())
        finally:
            assert child.poll() is None, log.read_text()[-3000:]
        yield
    finally:
        child.terminate()  # squid removes its shared memory only on a clean exit
        with suppress(subprocess.TimeoutExpired):
            child.wait(3)
        child.kill()
        child.wait()


def listens(port):
    return lambda: socket.create_connection(("127.0.0.1", port), timeout=1).close()


@contextmanager
def api_server(folder, ca, *flags, fsync=False):
    """etcd and kube-apiserver, with no controller, scheduler or kubelet. Yields an administrator's kubeconfig."""
    client, peer, secure = free_port(), free_port(), free_port()
    etcd_url = f"http://127.0.0.1:{client}"
    pki.issue(folder / "server.crt", ["127.0.0.1"], ca)
    write(folder / "etcd.url", etcd_url)
    write(folder / "tokens.csv", "admin-token,admin,1,system:masters\n")
    kubeconfig = folder / "kubeconfig"
    cluster = {"server": f"https://127.0.0.1:{secure}", "certificate-authority": str(ca)}
    document = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": "admin-token"}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    write(kubeconfig, json.dumps(document))

    def is_ready():
        asking = ("kubectl", f"--kubeconfig={kubeconfig}", f"--cache-dir={folder}/cache", "get")
        assert run(*asking, "--raw=/readyz", check=False) == "ok"
        assert run(*asking, "namespace/default", check=False)

    etcd = (
        *("etcd", f"--data-dir={folder}/etcd", f"--unsafe-no-fsync={not fsync}"),
        f"--listen-peer-urls=http://127.0.0.1:{peer}",
        *(f"--listen-client-urls={etcd_url}", f"--advertise-client-urls={etcd_url}"),
    )
    server = (
        *("kube-apiserver", f"--etcd-servers={etcd_url}", f"--secure-port={secure}", "--bind-address=127.0.0.1"),
        *("--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--allow-privileged"),
        *(f"--tls-cert-file={folder}/server.crt", f"--tls-private-key-file={folder}/server.key"),
        *(f"--token-auth-file={folder}/tokens.csv", "--authorization-mode=RBAC"),
        *("--service-cluster-ip-range=10.112.0.0/16", "--service-account-issuer=test"),
        *(f"--service-account-key-file={folder}/server.crt", f"--service-account-signing-key-file={folder}/server.key"),
        "--disable-admission-plugins=ServiceAccount",
        *flags,
    )
    with (
        process(folder / "etcd.log", *etcd, ready=listens(client)),
        process(folder / "api.log", *server, ready=is_ready),
    ):
        yield kubeconfig


def etcd_of(kubeconfig):
    """The URL of the etcd behind an `api_server`."""
    return Path(kubeconfig).with_name("etcd.url").read_text()


@contextmanager
def proxy(folder, accounts):
    """squid on two ports. It alone resolves SITE, so a request that goes around it fails."""
    ports = (free_port(), free_port())
    folder.chmod(0o777)  # started by root, squid becomes another user
    write(folder / "users", squid.accounts_file(accounts))
    write(folder / "hosts", f"127.0.0.1 {SITE} {FORBIDDEN_SITE}\n")
    log = folder / "access.log"
    settings = f"""\
http_port 127.0.0.1:{ports[0]}
http_port 127.0.0.1:{ports[1]}
acl forbidden dstdomain -n {FORBIDDEN_SITE}
http_access deny forbidden
hosts_file {folder}/hosts
dns_nameservers 127.0.0.1
dns_retransmit_interval 200 milliseconds
pid_filename none
cache_log {folder}/cache.log
coredump_dir {folder}
unlinkd_program /bin/true
logfile_daemon /bin/true
mime_table {TOOLS}/usr/share/squid/mime.conf
icon_directory {TOOLS}/usr/share/squid/icons
error_directory {TOOLS}/usr/share/squid-langpack/en
err_page_stylesheet {TOOLS}/etc/squid/errorpage.css
{squid.common_settings(WRAPPERS / "basic_ncsa_auth", folder / "users", log)}"""
    write(folder / "squid.conf", settings)
    command = ("squid", "-N", "-n", f"test{os.getpid()}", "-f", folder / "squid.conf")

    def requests():
        rows = [line.split() for line in log.read_text().splitlines()]
        return [(row[3].split("/")[1], row[6], int(row[-1])) for row in rows if not row[6].startswith("error:")]

    with process(folder / "squid.out", *command, ready=listens(ports[1])):
        urls = [f"http://127.0.0.1:{port}" for port in ports]
        credentials = {"proxy_username": layout.PROXY_USER, "proxy_password": layout.PROXY_PASSWORD}
        options = {"http_proxy": urls[0], "https_proxy": urls[1], **credentials}
        yield SimpleNamespace(ports=ports, options=options, requests=requests)


@contextmanager
def registry(folder, ca):
    """Debian's docker-registry, with TLS and a password. Yields its port."""
    port = free_port()
    pki.issue(folder / "registry.crt", [SITE, "127.0.0.1"], ca)
    write(folder / "users", lab_registry.accounts_file({layout.MIRROR_USER: layout.MIRROR_PASSWORD}))
    tls = {"certificate": str(folder / "registry.crt"), "key": str(folder / "registry.key")}
    write(folder / "config.yml", lab_registry.settings(f"127.0.0.1:{port}", folder / "data", folder / "users", tls=tls))
    with process(folder / "registry.log", "docker-registry", "serve", folder / "config.yml", ready=listens(port)):
        yield port


@contextmanager
def web_site(folder, ca):
    """Serves `pages` over HTTP and HTTPS.

    A page is bytes, a status with headers and bytes, a function from the request's headers to one, or a list of those.
    """
    pages, seen = {}, []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers)
            page = pages.get(self.path, (404, {}, b""))
            page = page.pop(0) if isinstance(page, list) else page
            page = page(self.headers) if callable(page) else page
            status, headers, body = (200, {}, page) if isinstance(page, bytes) else page
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with _serving(Handler, folder, ca) as addresses:
        yield SimpleNamespace(pages=pages, seen=seen, **addresses)


@contextmanager
def git_site(folder, ca):
    """Serves the repositories in that folder with git's own backend. Yields its HTTPS URL."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            path, _, query = self.path.partition("?")
            variables = {
                "GIT_PROJECT_ROOT": folder,
                "GIT_HTTP_EXPORT_ALL": "1",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            }
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            done = subprocess.run(["git", "http-backend"], input=body, env=variables, capture_output=True, check=False)
            status = 404 if done.stdout.startswith(b"Status:") else 200
            length = len(done.stdout.partition(b"\r\n\r\n")[2])
            self.wfile.write(b"HTTP/1.0 %d -\r\nContent-Length: %d\r\n%s" % (status, length, done.stdout))

        def do_POST(self):
            self.do_GET()

    with _serving(Handler, folder, ca) as addresses:
        yield addresses["https"]


@contextmanager
def _serving(handler, folder, ca):
    pki.issue(folder / "site.crt", [SITE, "127.0.0.1"], ca)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "site.crt", folder / "site.key")
    with ExitStack() as stack:
        plain, secure = (stack.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)) for _ in "12")
        secure.socket = context.wrap_socket(secure.socket, server_side=True)
        for server in (plain, secure):
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(server.shutdown)
        yield {
            "http": f"http://{SITE}:{plain.server_port}",
            "https": f"https://{SITE}:{secure.server_port}",
            "by_address": f"http://127.0.0.1:{plain.server_port}",
        }
