---
- name: Raise the quota of this member of etcd
  portside.k8s.etcd_maintenance:
    quota: "{{ k8s_plan.etcd_quota }}"
    end_alarm: false
