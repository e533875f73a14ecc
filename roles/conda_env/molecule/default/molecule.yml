---
# Every setting comes from .config/molecule/config.yml.
scenario:
  name: default
