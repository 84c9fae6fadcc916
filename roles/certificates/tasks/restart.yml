---
- name: Restart the pods that run with the old certificates
  portside.k8s.node_certificates:
    stage: restart
