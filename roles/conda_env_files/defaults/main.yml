---
conda_env_packages: []
conda_env_file: ""
conda_env_environment: default
