# A template of helm's. With `server`, it serves the Services of a cluster that has no kube-proxy.
{{ if .Values.server }}
apiVersion: v1
kind: ServiceAccount
metadata: {name: services}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: services}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:node-proxier"}
subjects: [{kind: ServiceAccount, name: services, namespace: kube-system}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: services}
spec:
  selector:
    matchLabels: {app: services}
  template:
    metadata:
      labels: {app: services}
    spec:
      hostNetwork: true
      serviceAccountName: services
      tolerations: [{operator: Exists}]
      containers:
        - name: services
          image: registry.k8s.io/kube-proxy:{{ .Capabilities.KubeVersion.Version }}
          command: [kube-proxy, --conntrack-max-per-core=0, --oom-score-adj=0, --proxy-mode=nftables]
          securityContext: {privileged: true}
          env:
            - {name: KUBERNETES_SERVICE_HOST, value: "{{ .Values.server }}"}
            - {name: KUBERNETES_SERVICE_PORT, value: "6443"}
{{ end }}
