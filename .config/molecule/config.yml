---
# What every scenario in molecule/ starts from. Its molecule.yml is merged over this: maps by key, lists as a whole.
# Playbooks are relative to the scenario's folder.
prerun: false
ansible:
  env:
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections
    ANSIBLE_CALLBACK_RESULT_FORMAT: yaml
    ANSIBLE_SSH_EXECUTABLE: ${MOLECULE_PROJECT_DIRECTORY}/tests/lab/ssh
    ANSIBLE_SSH_TRANSFER_METHOD: piped
  executor:
    args:
      ansible_playbook:
        - --inventory=/var/tmp/portside-lab/run/inventory/hosts.yml
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory.yml
  playbooks:
    create: ../shared/create.yml
    prepare: ../shared/prepare.yml
    converge: ../shared/site.yml
    verify: ../shared/verify.yml
    destroy: ../shared/destroy.yml
scenario:
  test_sequence: [destroy, create, prepare, converge, idempotence, verify, destroy]
