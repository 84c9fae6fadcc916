---
# Nothing differs from .config/molecule/config.yml.
{}
