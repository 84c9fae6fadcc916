"""The manual's OIDC recipe on a real API server, with a provider on loopback."""

import base64
import json

from tests.lab.shell import run
from tests.support import identity, servers
from tests.support.playbooks import eventually


def test_the_bound_group_may_view_and_nobody_else(tmp_path, ca, site):
    issuer = identity.Issuer(site.https.replace(servers.SITE, "127.0.0.1"))
    site.pages.update({path: json.dumps(page).encode() for path, page in issuer.pages.items()})
    settings = identity.manual_settings("oidc-groups-claim")
    flags = {**settings["apiserver_args"], "oidc-issuer-url": issuer.url, "oidc-ca-file": ca}
    with servers.api_server(tmp_path, ca, *(f"--{name}={value}" for name, value in flags.items())) as path:
        admin = ("kubectl", f"--kubeconfig={path}", f"--cache-dir={tmp_path}/cache")
        run(*admin, "apply", "-f-", stdin=json.dumps(*settings["manifests"]))
        # No controller manager gathers the rules of the role.
        rules = json.loads(run(*admin, "get", "clusterrole", "system:aggregate-to-view", "-ojson"))["rules"]
        run(*admin, "patch", "clusterrole", "view", "--type=merge", "-p", json.dumps({"rules": rules}))
        document = json.loads(path.read_text())
        cluster = document["clusters"][0]["cluster"]
        del cluster["certificate-authority"]
        cluster["certificate-authority-data"] = base64.b64encode(ca.read_bytes()).decode()
        ask, token = identity.team_kubectl(tmp_path, json.dumps(document)), issuer.token("developers")

        def may_view():
            assert ask(token, "get", "namespace", "default", "-oname") == "namespace/default\n"

        eventually(may_view)
        assert "admin-token" not in (tmp_path / "team.conf").read_text()
        assert 'User "oidc:ann@example.com" cannot list resource "secrets"' in ask(token, "get", "secrets")
        for group in ("sales", "system:masters"):
            assert "(Forbidden)" in ask(issuer.token(group), "get", "services")
        for other in (identity.Issuer(issuer.url).token("developers"), issuer.token("developers", aud="other")):
            assert "You must be logged in" in ask(other, "get", "services")
