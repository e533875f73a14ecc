---
- name: Install the packages
  ansible.builtin.import_role:
    name: rolecast_conda
    rolespec_validate: false
  vars:
    rolecast_conda_prefix: "{{ _conda_env_prefix }}"
    rolecast_conda_packages: "{{ _conda_env_packages }}"
    rolecast_conda_file: "{{ conda_env_file | default('', true) }}"
    rolecast_conda_environment: "{{ conda_env_environment }}"
    rolecast_conda_exclude: "{{ _conda_env_spare_paths }}"
    rolecast_conda_exclude_dependencies:
      go: "{{ _conda_env_compilers }}"
      go-*cgo: "{{ _conda_env_compilers }}"
      python: "{{ _conda_env_compilers }}"
      rust: "{{ _conda_env_compilers }}"
  when: _conda_env_is_wanted

# conda-forge's Go is built with other defaults. The variables of the same names still win over this file.
- name: Have cgo use the image's compiler
  ansible.builtin.blockinfile:
    path: "{{ _conda_env_prefix }}/go/go.env"
    marker: "# {mark} conda_env"
    block: |
      CC=cc
      CXX=c++
      CGO_ENABLED=1
  when: _conda_env_is_wanted and 'go' in rolecast_conda_result.packages
