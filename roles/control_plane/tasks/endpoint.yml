---
- name: Move the control planes to the stable endpoint
  portside.k8s.cluster_endpoint:
    endpoint: "{{ k8s_plan.cluster.control_plane_endpoint }}"
  when: inventory_hostname in k8s_plan.moving and 'control_plane' in group_names

- name: Move the workers to the stable endpoint
  portside.k8s.cluster_endpoint:
    endpoint: "{{ k8s_plan.cluster.control_plane_endpoint }}"
  when: inventory_hostname in k8s_plan.moving and 'control_plane' not in group_names
