---
# A pod network for the lab, which has no flannel image. The node 10.99.0.N gets 10.244.N.0/24.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: network, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: network}
  template:
    metadata:
      labels: {app: network}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists}]
      volumes: [{name: cni, hostPath: {path: /etc/cni/net.d, type: DirectoryOrCreate}}]
      containers:
        - name: network
          image: docker.io/library/busybox:latest
          securityContext: {capabilities: {add: [NET_ADMIN]}}
          volumeMounts: [{name: cni, mountPath: /cni}]
          env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}]
          command:
            - sh
            - -ec
            - |
              own=${NODE##*.}
              for n in 11 21; do [ $n = $own ] || ip route replace 10.244.$n.0/24 via 10.99.0.$n; done
              cat >/cni/10-lab.conflist <<END
              {"cniVersion": "1.0.0", "name": "lab", "plugins": [{"type": "bridge", "isDefaultGateway": true,
                "ipam": {"type": "host-local", "subnet": "10.244.$own.0/24"}}]}
              END
              exec sleep 1000000
