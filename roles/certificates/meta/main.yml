---
galaxy_info:
  author: Portside maintainers
  description: Report and renew the nodes' certificates, and refresh the controller's kubeconfig.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies:
  - role: portside.k8s.plan
    _k8s_purpose: operate
