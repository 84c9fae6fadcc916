---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  tags: always
  vars:
    _k8s_writes: [upgrade]
    _k8s_installs: true
    _k8s_report: false

- name: Upgrade the nodes
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  tasks:
    - name: Upgrade
      ansible.builtin.import_role:
        name: portside.k8s.upgrade
        rolespec_validate: false  # the settings are checked already

# A dry run has upgraded nothing, and site.yml would refuse the new version.
- name: Bring the add-ons and all other settings into line
  ansible.builtin.import_playbook: site.yml
  vars:
    _k8s_except: "{{ ['!all'] if ansible_check_mode else [] }}"
