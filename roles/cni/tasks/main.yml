---
- name: Install flannel
  portside.k8s.cni_flannel:
    pod_cidr: "{{ k8s_plan.cluster.pod_cidr }}"
    version: "{{ k8s_plan.cluster.versions.flannel }}"
    checksum: "{{ k8s_plan.hosts[k8s_plan.control_plane].checksums.flannel | default(omit) }}"
    image: "{{ k8s_plan.cluster.images.flannel | default(omit) }}"
    cni_plugin_image: "{{ k8s_plan.cluster.images.flannel_cni_plugin | default(omit) }}"
    tolerations: "{{ k8s_plan.tolerations }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  when: k8s_plan.cluster.cni == 'flannel'

- name: Install Calico
  portside.k8s.cni_calico:
    pod_cidr: "{{ k8s_plan.cluster.pod_cidr }}"
    version: "{{ k8s_plan.cluster.versions.calico }}"
    checksum: "{{ k8s_plan.hosts[k8s_plan.control_plane].checksums.calico | default(omit) }}"
    images: "{{ k8s_plan.cluster.images }}"
    tolerations: "{{ k8s_plan.tolerations }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  when: k8s_plan.cluster.cni == 'calico'

- name: Install the pod network from its manifests
  portside.k8s.cni_manifests:
    pod_cidr: "{{ k8s_plan.cluster.pod_cidr }}"
    service_cidr: "{{ k8s_plan.cluster.service_cidr }}"
    sources: "{{ lookup('portside.k8s.setting', 'cni_manifests') }}"
    tolerations: "{{ k8s_plan.tolerations }}"
  delegate_to: "{{ k8s_plan.control_plane }}"
  run_once: true
  when: k8s_plan.cluster.cni == 'manifests'

- name: Set up the bridge network
  when: k8s_plan.cluster.cni == 'bridge'
  block:
    - name: Read the nodes' pod subnets
      portside.k8s.cluster_nodes:
        expect: "{{ k8s_plan.node_names }}"
      delegate_to: "{{ k8s_plan.control_plane }}"
      run_once: true
      register: k8s_nodes

    - name: Configure the bridge and its routes
      portside.k8s.cni_bridge:
        pod_cidr: "{{ k8s_plan.cluster.pod_cidr }}"
        nodes: "{{ k8s_nodes.nodes }}"

    # With run_once, a host that does not answer would end the play, even where that is ignored.
    - name: Route to new nodes from those that --limit leaves out
      portside.k8s.cni_bridge:
        pod_cidr: "{{ k8s_plan.cluster.pod_cidr }}"
        nodes: "{{ k8s_nodes.nodes }}"
        only_members: true
      delegate_to: "{{ item }}"
      loop: "{{ k8s_plan.also_route if inventory_hostname == ansible_play_hosts[0] else [] }}"
      any_errors_fatal: false
      ignore_unreachable: true
