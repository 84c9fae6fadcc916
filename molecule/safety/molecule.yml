---
# Merged over .config/molecule/config.yml.
scenario:
  test_sequence: [destroy, create, prepare, converge, verify, destroy]
