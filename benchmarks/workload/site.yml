- name: The workload
  hosts: all
  roles: [deps, clang, pydeps, env]
