"""A host whose sudo prompts in words that Ansible does not know. A stand-in for ssh answers, and runs nothing."""

from tests.support.inventories import INI
from tests.support.playbooks import playbook

SSH = """\
#!/bin/sh
case "$*" in
  *"sudo --version"*) echo "sudo-rs 0.2.8";;
  *BECOME-SUCCESS*) printf '[sudo: authenticate] Password: ' >&2; exec sleep 30;;
  *) echo /home/ops;;
esac
"""


def test_the_message_names_the_classic_sudo_and_not_dns(tmp_path):
    (tmp_path / "ssh").write_text(SSH)
    (tmp_path / "ssh").chmod(0o755)
    (tmp_path / "hosts.ini").write_text(INI)
    variables = {"ansible_become_password": "secret", "ansible_python_interpreter": "/none"}
    environment = {"ANSIBLE_SSH_EXECUTABLE": str(tmp_path / "ssh")}
    run = playbook(
        "site.yml", "-i", tmp_path / "hosts.ini", "--timeout=1", variables=variables, environment=environment
    )
    run.failed_with("ansible_become_exe: sudo.ws")
    assert "DNS" not in run.output
