---
# site.yml leaves the node role out of a first build. This node has the proxy and the disks to itself, and the others
# have the time that kubeadm init takes.
- name: Install packages, containerd and Kubernetes on the first control plane, and pull its images
  portside.k8s.as_planned:
    module: node_prepare
    pull: true
  when: inventory_hostname == k8s_plan.control_plane and k8s_is_site | default(false)

- name: Float the API's address
  ansible.builtin.import_tasks: vip.yml
  when: inventory_hostname == k8s_plan.control_plane and k8s_plan.hosts[inventory_hostname].floats

- name: Run kubeadm init{{ ', and prepare the other nodes meanwhile' if k8s_is_site | default(false) else '' }}
  portside.k8s.as_planned:
    module: "{{ 'kubeadm_init' if inventory_hostname == k8s_plan.control_plane else 'node_prepare' }}"
    pull: "{{ k8s_is_site | default(false) }}"
  when: inventory_hostname == k8s_plan.control_plane or k8s_is_site | default(false)
