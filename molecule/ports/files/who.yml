---
# Answers with the address that the ingress says a request came from.
apiVersion: v1
kind: Pod
metadata:
  name: who
  labels: {app: who}
spec:
  containers:
    - name: web
      image: docker.io/library/busybox:latest
      command:
        - sh
        - -c
        - |
          mkdir /tmp/cgi-bin
          printf '#!/bin/sh\necho Content-Type: text/plain\necho\necho "$HTTP_X_FORWARDED_FOR"\n' >/tmp/cgi-bin/who
          chmod +x /tmp/cgi-bin/who
          exec httpd -f -p 8080 -h /tmp
---
apiVersion: v1
kind: Service
metadata:
  name: who
spec:
  selector: {app: who}
  ports:
    - {port: 8080}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: who
spec:
  rules:
    - http:
        paths:
          - path: /cgi-bin
            pathType: Prefix
            backend:
              service:
                name: who
                port: {number: 8080}
