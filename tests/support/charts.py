"""A chart for the tests, whose values decide what it consists of."""

from tests.lab.shell import run, write

TEMPLATES = {
    "settings": """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {tier: one, tier: two}
data:
  values: {{ toJson .Values.settings | quote }}
  greeting: {{ .Values.greeting | quote }}
  version: {{ .Chart.Version }}
""",
    "web": """\
{{ if .Values.web }}
apiVersion: apps/v1
kind: {{ .Values.kind }}
metadata: {name: {{ .Release.Name }}}
spec:
  selector:
    matchLabels: {app: {{ .Values.app | default .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Values.app | default .Release.Name }}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: docker.io/library/busybox:{{ .Values.tag }}
          env: [{name: GREETING, value: {{ .Values.greeting | quote }}}]
          command:
            - sh
            - -c
            - |
              {{ if .Values.crashes }}echo "cannot start with $GREETING"; exit 1{{ end }}
              sleep {{ .Values.delay }}; echo "$GREETING" >/tmp/index.html; exec httpd -f -p 8080 -h /tmp
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
---
apiVersion: v1
kind: Service
metadata: {name: {{ .Release.Name }}}
spec:
  selector: {app: {{ .Values.app | default .Release.Name }}}
  ports: [{port: 80, targetPort: 8080}]
{{ end }}
""",
    "hook": """\
{{ if .Values.hook }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-hook
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers:
        - name: hook
          image: docker.io/library/busybox:latest
          command: [sh, -c, 'echo "the hook has started"; {{ .Values.hook }}']
{{ end }}
""",
    "more": "{{ range .Values.objects }}\n---\n{{ toYaml . }}\n{{ end }}\n",
    "raw": "{{ with .Values.raw }}unquoted: {{ . }}{{ end }}",
    "refusal": "{{ with .Values.fail }}{{ fail . }}{{ end }}",
}
VALUES = "{greeting: hello, settings: {}, objects: [], web: false, kind: Deployment, tag: latest, delay: 0}"


def folder(path, version="1.0.0"):
    write(path / "Chart.yaml", f"{{apiVersion: v2, name: shop, version: {version}}}")
    write(path / "values.yaml", VALUES)
    for name, text in TEMPLATES.items():
        write(path / f"templates/{name}.yaml", text)
    return path


def archive(place, version="1.0.0"):
    """Packaged by the real helm."""
    run("helm", "package", folder(place / f"source-{version}/shop", version), f"--destination={place}")
    return place / f"shop-{version}.tgz"


def index(place, *options):
    """The real helm's index of the archives in that folder."""
    run("helm", "repo", "index", place, *options)
    return place / "index.yaml"
