---
# conda_env_files has the defaults of the other variables.
conda_env_prefer: []
conda_env_pip: true
