---
- name: Make the change on a drained node
  block:
    - name: Move the ingress's address away
      portside.k8s.ingress_vip:
        state: standby
      when: ansible_facts.k8s_node.ingress_vip is not none

    - name: Drain the node, as its kubelet's new settings need an empty one
      portside.k8s.node_drain:
        node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
        timeout: "{{ k8s_plan.cluster.drain_timeout }}"
        for_change: true
      delegate_to: "{{ k8s_plan.control_plane }}"

    - name: Make the change
      ansible.builtin.include_tasks: "{{ _k8s_file }}"
  always:
    - name: Uncordon the node
      portside.k8s.node_drain:
        node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
        state: open
      delegate_to: "{{ k8s_plan.control_plane }}"

    - name: Let the node hold the ingress's address again
      portside.k8s.ingress_vip:
        state: present
      when: ansible_facts.k8s_node.ingress_vip is not none
