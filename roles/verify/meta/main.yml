---
galaxy_info:
  author: Portside maintainers
  description: Wait until the cluster works, and say where the kubeconfig is.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies:
  - role: portside.k8s.plan
