---
requires_ansible: ">=2.19.0"
action_groups:
  # Each takes http_proxy, https_proxy, no_proxy, proxy_username, proxy_password, ca_certificates and use_proxy.
  proxy:
    - apiserver_args
    - cni_calico
    - cni_flannel
    - cni_manifests
    - gateway_api
    - kube_apply
    - kubeadm_init
    - kubeadm_join
    - node_prepare
    - node_proxy
    - node_upgrade
  # Each takes the path of a kubeconfig.
  kubeconfig:
    - cluster_info
    - cluster_nodes
    - cluster_verify
    - cni_calico
    - cni_flannel
    - cni_manifests
    - gateway_api
    - image_pull
    - ingress_traefik
    - kube_apply
    - kubelet_certificates
    - node_drain
    - node_marks
