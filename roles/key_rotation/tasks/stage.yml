---
- name: Change this API server's keys, in the stage {{ _k8s_stage }}
  portside.k8s.key_rotation:
    stage: "{{ _k8s_stage }}"
    name: "{{ k8s_plan.rotation.name }}"
    secret: "{{ _k8s_new_key.secret }}"
