---
- name: Prepare
  hosts: all
  gather_facts: false
  roles:
    - role: rolecast_apt
      rolecast_apt_packages: [gcc, libc6-dev, pkg-config]
