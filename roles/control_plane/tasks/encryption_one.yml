---
- name: Change how this API server stores Secrets, in the stage {{ _k8s_stage }}
  portside.k8s.secret_encryption:
    stage: "{{ _k8s_stage }}"
    key_file: "{{ _k8s_key.content | default('') | b64decode }}"
    allow_irreversible: "{{ k8s_plan.cluster.allow_irreversible }}"
