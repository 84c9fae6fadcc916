---
galaxy_info:
  author: Portside maintainers
  description: Build or update the control plane, and fetch its kubeconfig.
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
dependencies:
  - role: portside.k8s.plan
