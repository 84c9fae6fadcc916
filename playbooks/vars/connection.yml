---
# Saves a round trip a task, and keeps secrets out of temporary files on the nodes. The inventory can turn it off.
ansible_pipelining: "{{ hostvars[inventory_hostname].ansible_pipelining | default(true) }}"
