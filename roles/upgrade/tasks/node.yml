---
- name: Run kubeadm on the drained node
  block:
    - name: Move the ingress's address away
      portside.k8s.ingress_vip:
        state: standby
      when: ansible_facts.k8s_node.ingress_vip is not none

    - name: Drain the node
      portside.k8s.node_drain:
        node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
        timeout: "{{ k8s_plan.cluster.drain_timeout }}"
      delegate_to: "{{ k8s_plan.control_plane }}"

    - name: Run kubeadm upgrade
      portside.k8s.node_upgrade:
        from_plan: true
        stage: kubeadm
  rescue:
    - name: Uncordon the node, which still has its old kubelet
      portside.k8s.node_drain:
        node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
        state: open
      delegate_to: "{{ k8s_plan.control_plane }}"

    - name: Let the node hold the ingress's address again
      portside.k8s.ingress_vip:
        state: present
      when: ansible_facts.k8s_node.ingress_vip is not none

    - name: Stop the upgrade
      ansible.builtin.fail:
        msg: The upgrade stopped at its first failure, which is shown above. Once that is fixed, run it again.

- name: Install the programs
  portside.k8s.node_upgrade:
    from_plan: true
    stage: install

- name: Start the new containerd
  portside.k8s.node_prepare:
    from_plan: true
  when: not ansible_check_mode

- name: Start the new kubelet
  portside.k8s.node_upgrade:
    from_plan: true
    stage: restart

- name: Uncordon the node
  portside.k8s.node_drain:
    node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
    state: open
  delegate_to: "{{ k8s_plan.control_plane }}"

- name: Let the node hold the ingress's address again
  portside.k8s.ingress_vip:
    state: present
  when: ansible_facts.k8s_node.ingress_vip is not none
