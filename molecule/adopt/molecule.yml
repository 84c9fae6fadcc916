---
# Merged over .config/molecule/config.yml.
scenario:
  test_sequence: [destroy, create, verify, destroy]
