---
# Each role or playbook that needs another plan says so. See the option `purpose` of portside.k8s.cluster_plan.
_k8s_purpose: build
