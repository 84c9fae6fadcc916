---
# Ansible shows a role's variables to its whole play. So `proxy`, listed before this role, plans for it too.
_k8s_purpose: restore
