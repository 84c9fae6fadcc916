---
# Merged over .config/molecule/config.yml.
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
