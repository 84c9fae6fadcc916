---
- name: Run kubeadm on the drained node
  block:
    - name: Drain the node
      portside.k8s.node_drain:
        node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
        timeout: "{{ k8s_plan.cluster.drain_timeout }}"
      delegate_to: "{{ k8s_plan.control_plane }}"

    - name: Run kubeadm
      ansible.builtin.import_tasks: stage.yml
      vars:
        k8s_upgrade_stage: kubeadm
  rescue:
    - name: Uncordon the node, which still has its old kubelet
      portside.k8s.node_drain:
        node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
        state: open
      delegate_to: "{{ k8s_plan.control_plane }}"
      when: inventory_hostname in k8s_batch and k8s_is_pending

    - name: Stop
      ansible.builtin.fail:
        msg: The upgrade stopped at its first failure, which is shown above. Once that is mended, run upgrade.yml again.

- name: Install the programs
  ansible.builtin.import_tasks: stage.yml
  vars:
    k8s_upgrade_stage: install

- name: Start the new containerd
  ansible.builtin.import_tasks: ../../node/tasks/prepare.yml
  vars:
    k8s_asking: false
  when: not ansible_check_mode

- name: Start the new kubelet
  ansible.builtin.import_tasks: stage.yml
  vars:
    k8s_upgrade_stage: restart

- name: Uncordon the node
  portside.k8s.node_drain:
    node_name: "{{ k8s_plan.hosts[inventory_hostname].node_name }}"
    state: open
  delegate_to: "{{ k8s_plan.control_plane }}"
