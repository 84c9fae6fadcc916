---
# The tests use no setting of the lab's, but only those that adopt.yml writes.
all:
  vars:
    lab_nodes: [cp1, w1]
    lab_tests: [test_adopt.py]
