---
- name: Check that etcd can spare the node
  portside.k8s.node_reboot:
    stage: check
  register: _k8s_before

# The reboot ends this.
- name: Move the ingress's address away
  portside.k8s.ingress_vip:
    state: standby
  when: ansible_facts.k8s_node.ingress_vip is not none

- name: Drain the node
  portside.k8s.node_drain:
    node_name: "{{ ansible_facts.k8s_node.registered_name }}"
    timeout: "{{ k8s_plan.cluster.drain_timeout }}"
  delegate_to: "{{ k8s_plan.control_plane }}"

- name: Reboot the drained node
  block:
    - name: Move the floating address away
      portside.k8s.node_reboot:
        stage: leave
      register: _k8s_left

    - name: Reboot
      ansible.builtin.reboot:
        msg: portside.k8s reboots this node
        reboot_timeout: "{{ (900 * k8s_plan.cluster.timeout_scale) | int }}"
        # A container keeps the boot ID of its machine, but its first process is a new one.
        boot_time_command: cat /proc/sys/kernel/random/boot_id; cut -d ' ' -f 22 /proc/1/stat

    - name: Wait until the node is healthy
      portside.k8s.node_reboot:
        stage: return
        since: "{{ _k8s_left.since }}"
        pods: "{{ _k8s_before.pods }}"
  rescue:
    - name: Let a control plane that still answers hold the floating address again
      portside.k8s.node_reboot:
        stage: stay
      ignore_unreachable: true
      when: ansible_facts.k8s_node.has_vip

    - name: Stop the reboots
      ansible.builtin.fail:
        msg: >-
          {{ inventory_hostname }} has not come back from its reboot, as is shown above. It stays cordoned, and no
          further node was rebooted. Once it is repaired, run this again, with --limit for it and the remaining hosts.

- name: Uncordon the node
  portside.k8s.node_drain:
    node_name: "{{ ansible_facts.k8s_node.registered_name }}"
    state: open
  delegate_to: "{{ k8s_plan.control_plane }}"
