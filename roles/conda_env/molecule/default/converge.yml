---
- name: Converge
  hosts: all
  gather_facts: false
  roles:
    - role: conda_env
      conda_env_file: files/environment.yml
      conda_env_packages: [yaml]
