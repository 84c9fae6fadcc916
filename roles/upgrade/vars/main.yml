---
# Ansible shows a role's variables to its whole play. So `proxy`, listed before this role, plans for it too.
_k8s_purpose: upgrade
_k8s_is_pending: "{{ _k8s_fetched.pending | default(false) }}"
