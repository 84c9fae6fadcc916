---
# A pod network for one node, without the portmap plugin.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: unmapped
  namespace: kube-system
spec:
  selector:
    matchLabels: {app: unmapped}
  template:
    metadata:
      labels: {app: unmapped}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists}]
      volumes: [{name: cni, hostPath: {path: /etc/cni/net.d}}]
      containers:
        - name: install
          image: docker.io/library/busybox:latest
          volumeMounts: [{name: cni, mountPath: /cni}]
          envFrom: [{configMapRef: {name: portside-network}}]
          command:
            - sh
            - -c
            - |
              cat >/cni/20-unmapped.conflist <<END
              {"cniVersion": "1.0.0", "name": "unmapped", "plugins": [{"type": "bridge", "isDefaultGateway": true,
                "ipam": {"type": "host-local", "ranges": [[{"subnet": "$POD_CIDR"}]]}}]}
              END
              exec sleep 1000d
