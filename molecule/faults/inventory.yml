---
all:
  vars:
    lab_nodes: [cp1]
    lab_tests: [test_foreign_cluster.py, test_kills.py]
