---
# Merged over .config/molecule/config.yml.
ansible:
  playbooks:
    create: create.yml
