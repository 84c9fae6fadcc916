---
- name: Run {{ item }}
  ansible.builtin.command:
    argv: [tests/lab/labctl, run, pytest, --verbose, --exitfirst, --tb=short, "{{ folder }}/tests/{{ item }}"]
    chdir: "{{ playbook_dir }}/../.."
  vars:
    folder: "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_DIRECTORY') }}"
  changed_when: true
  register: pytest_run

- name: Show the report of {{ item }}
  ansible.builtin.debug:
    msg: "{{ pytest_run.stdout | regex_replace('(?m)^molecule/.*::test_| +\\\\[ *[0-9]+%]$', '') }}"
