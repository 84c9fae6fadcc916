---
# Merged over .config/molecule/config.yml.
ansible:
  playbooks:
    converge: ../../docs/examples/playbooks/without-roles.yml
