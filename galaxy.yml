---
namespace: portside
name: k8s
version: 0.2.0
readme: README.md
authors:
  - Portside maintainers
description: Build and run kubeadm clusters behind a proxy, with ingress on ports 80 and 443.
license:
  - GPL-3.0-or-later
tags: [kubernetes, kubeadm, proxy, infrastructure, linux]
dependencies: {}
# ansible-galaxy disregards .gitignore, and its list of what to include, `manifest`, would need distlib on every
# machine that installs from git. In these patterns * also matches a slash.
build_ignore: [
  # At the top, whatever departs from the name of something that we ship: an inventory can have any name.
  "[!CLRdmpr]*",
  "C[!H]*", "CHANGELOG.md?*",
  "L[!I]*", "LICENSE?*",
  "R[!E]*", "README.md?*",
  "d[!o]*", "do[!c]*", "doc[!s]*", "docs[!/]*",
  "m[!e]*", "me[!t]*", "met[!a]*", "meta[!/]*",
  "p[!l]*", "pl[!au]*", "pla[!y]*", "playbook[!s]*", "playbooks[!/]*", "plugins[!/]*",
  "r[!o]*", "ro[!l]*", "rol[!e]*", "roles[!/]*",
  # At any depth: hidden files, leftovers, what a run writes, and what holds secrets.
  "*/.*", "*~", "*.bak", "*.orig", "*.log", "*.tar.gz*",
  "*/backups", "*/bundles", "*/cluster.json", "*/proxy.env", "*/admin.conf", "*kubeconfig",
  "*.crt", "*.key", "*.pem", "*/id_rsa*", "*/id_ecdsa*", "*/id_ed25519*", "*vault*", "*/secrets.y*ml",
  "*/group_vars", "*/host_vars", "playbooks/hosts*", "playbooks/inventor*", "playbooks/*.ini",
]
