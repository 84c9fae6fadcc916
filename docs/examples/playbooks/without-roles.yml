---
- name: Build the control plane
  hosts: control_plane
  become: true
  tasks:
    - name: Initialise the cluster
      portside.k8s.kubeadm_init:
        https_proxy: "{{ proxy_url }}"
        token: "{{ join_token }}"
        token_ttl: 1h
        pod_cidr: 10.244.0.0/16
        config: "{{ kubeadm_config | default(omit) }}"
      register: cluster

    - name: Install the pod network, through the stored proxy
      portside.k8s.kube_apply:
        src: "{{ network_manifest_url }}"

- name: Add the workers
  hosts: workers
  become: true
  tasks:
    - name: Join the cluster
      portside.k8s.kubeadm_join:
        https_proxy: "{{ proxy_url }}"
        token: "{{ join_token }}"
        endpoint: "{{ hostvars[groups.control_plane[0]].cluster.endpoint }}"
        ca_cert_hashes: "{{ hostvars[groups.control_plane[0]].cluster.ca_cert_hashes }}"
