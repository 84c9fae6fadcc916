---
# Enough workers for one that goes first and two batches.
all:
  vars:
    lab_nodes: [cp1, w1, w2, w3, w4, w5, w6]
    lab_tests: [test_batches.py]
    portside_serial: 3
