---
dependencies:
  - role: conda_env_files
