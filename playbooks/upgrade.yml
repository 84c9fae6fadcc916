---
- name: Check the inventory
  ansible.builtin.import_playbook: validate.yml
  vars:
    k8s_writes: [upgrade]
    k8s_settings_verbosity: 1

- name: Upgrade the nodes
  hosts: "{{ ['control_plane', 'workers'] | select('in', groups) }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  strategy: linear
  vars_files: [vars/connection.yml]
  vars:
    k8s_sets_proxy: true
  roles:
    - portside.k8s.upgrade

# A dry run has upgraded nothing, and site.yml would refuse the new version.
- name: Bring the add-ons and all other settings into line
  ansible.builtin.import_playbook: site.yml
  vars:
    k8s_except: "{{ ['!all'] if ansible_check_mode else [] }}"
