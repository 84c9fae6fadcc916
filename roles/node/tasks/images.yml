---
- name: Give the running nodes the images that they lack, from the offline bundle
  portside.k8s.image_import:
    from_plan: true
    unpin_others: true
  when: inventory_hostname in k8s_plan.members
