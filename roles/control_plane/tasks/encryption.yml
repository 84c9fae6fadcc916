---
- name: Make the key
  portside.k8s.secret_encryption:
    stage: read
  when: k8s_plan.encryption.is_new and inventory_hostname == k8s_plan.encryption.source

- name: Fetch the key
  ansible.builtin.slurp:
    src: /etc/kubernetes/pki/portside-encryption.json
  delegate_to: "{{ k8s_plan.encryption.source }}"
  run_once: true
  register: k8s_key
  no_log: true
  when: not (k8s_plan.encryption.is_new and ansible_check_mode)

- name: Take each API server through each stage
  portside.k8s.secret_encryption:
    stage: "{{ item.stage }}"
    key_file: "{{ k8s_key.content | default('') | b64decode }}"
    allow_irreversible: "{{ k8s_plan.cluster.allow_irreversible }}"
  delegate_to: "{{ item.host }}"
  run_once: true
  loop: "{{ k8s_plan.encryption.steps }}"
  loop_control:
    break_when: k8s_stage_result is failed or k8s_stage_result is unreachable
  register: k8s_stage_result
