---
namespace: portside
name: k8s
version: 0.1.0
readme: README.md
authors:
  - Portside maintainers
description: Build and run kubeadm clusters behind a proxy, with ingress on ports 80 and 443.
license:
  - GPL-3.0-or-later
tags: [kubernetes, kubeadm, proxy, infrastructure, linux]
dependencies: {}
build_ignore:
  - ".*"
  - "*.tar.gz"
  - "*/.portside"
  - Makefile
  - ansible.cfg
  - collections
  - molecule
  - pyproject.toml
  - site.yml
  - tests
  - tools
