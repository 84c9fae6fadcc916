---
all:
  vars:
    lab_nodes: [cp1, w1]
    lab_tests: [test_installed.py]
