"""`make demo`: a cluster in the lab, with an app on ports 80 and 443. The lab stays up if all goes well."""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path

from . import lab, layout
from .shell import LabError, run

NODES = ("cp1", "w1", "w2")
APP = Path(__file__).with_name("demo-app.yml")
LABCTL = "tests/lab/labctl"

NEXT = f"""
The lab is up. Try:

  {LABCTL} run kubectl --kubeconfig {layout.INVENTORY.parent}/.portside/admin.conf get pods -A
  {LABCTL} run curl -k https://{layout.address("w1")}/
  {LABCTL} proxy-log
  {LABCTL} run ansible-playbook -i {layout.INVENTORY} site.yml --diff \\
      -e '{{"portside_apiserver_args": {{"event-ttl": "2h"}}}}'

`make clean` removes it."""


def demonstrate() -> None:
    lab.up(NODES)
    # In the inventory, so that the user's own runs keep the app.
    variables = layout.INVENTORY.parent / "group_vars/all.yml"
    variables.parent.mkdir(exist_ok=True)
    variables.write_text(json.dumps({"portside_manifests": [str(APP)]}))
    playbook = ("ansible-playbook", "-i", str(layout.INVENTORY), str(layout.PROJECT / "site.yml"))
    if subprocess.run(lab.as_controller(*playbook), stdin=subprocess.DEVNULL, timeout=1200).returncode:
        raise LabError("site.yml failed; its message is above.")
    curl = ("curl", "-fsSk", "--max-time", "5", "--retry", "10", "--retry-delay", "1", "--retry-all-errors")
    for node in NODES:
        for scheme in ("http", "https"):
            url = f"{scheme}://{layout.address(node)}/"
            print(f"{node:4} {url:22} {run(*lab.as_controller(*curl, url), timeout=90).strip()}")
    print(NEXT)


if __name__ == "__main__":
    try:
        demonstrate()
    except (LabError, KeyboardInterrupt, subprocess.TimeoutExpired) as error:
        lab.down()
        sys.exit(f"demo: {str(error) or 'Interrupted.'} The lab was taken down.")
