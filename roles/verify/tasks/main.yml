---
# plugins/plugin_utils/steps/site.py has the steps in their order, and says when each is needed.
- name: Run the steps that this cluster needs
  ansible.builtin.include_tasks: "{{ _k8s_step | basename }}.yml"
  loop: "{{ k8s_plan.steps | select('match', 'verify/') }}"
  loop_control:
    loop_var: _k8s_step

- name: Print the summary
  ansible.builtin.import_tasks: summary.yml
