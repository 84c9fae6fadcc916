---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: shop
  namespace: default
spec:
  parentRefs:
    - {name: traefik, namespace: portside-ingress}
  hostnames: [shop.example.com]
  rules:
    - backendRefs:
        - {name: hello, port: 80}
