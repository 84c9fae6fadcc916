---
# The tests use no setting of the lab's, but only those that adopt.yml writes.
all:
  vars:
    lab_nodes: [cp1, cp2, cp3, w1]
    lab_tests: [test_three_control_planes.py]
