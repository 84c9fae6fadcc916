---
- name: Float the API's address
  ansible.builtin.import_tasks: vip.yml
  when: inventory_hostname in k8s_plan.control_planes and k8s_plan.hosts[inventory_hostname].floats

- name: Give a full etcd room, one member at a time, and end its alarm
  portside.k8s.etcd_maintenance:
    quota: "{{ k8s_plan.etcd_quota }}"
    end_alarm: "{{ item == k8s_plan.control_planes[-1] }}"
  delegate_to: "{{ item }}"
  run_once: true
  loop: "{{ k8s_plan.control_planes if k8s_plan.etcd_quota is not none else [] }}"
  loop_control:
    break_when: k8s_etcd is failed or k8s_etcd is unreachable
  register: k8s_etcd

- name: Move to the stable endpoint
  ansible.builtin.include_tasks: endpoint.yml
  when: k8s_plan.moving | length > 0

- name: Change the running cluster
  ansible.builtin.import_tasks: change.yml

- name: Change how Secrets are stored
  ansible.builtin.include_tasks: encryption.yml
  when: k8s_plan.encryption is not none

- name: Clear the way for nodes that replace others
  portside.k8s.node_remove:
    nodes: "{{ item.nodes }}"
    may_be_absent: "{{ item.nodes }}"
    keep_nodes: "{{ item.keep_nodes }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  loop:
    - {nodes: "{{ k8s_plan.former_selves }}", keep_nodes: false}
    - {nodes: "{{ k8s_plan.dead_members }}", keep_nodes: true}
  when: item.nodes | length > 0
