---
- name: Check that there is a virtual environment
  ansible.builtin.assert:
    that: "'VIRTUAL_ENV' in rolecast_env"
    fail_msg: >-
      {{ conda_env_file }} has pip requirements, and there is no virtual environment for them.
      List the role install_deps_tools before conda_env, or set conda_env_pip to false.
    quiet: true

- name: Add to the virtual environment
  ansible.builtin.include_role:
    name: install_deps_common
    tasks_from: venv
  vars:
    install_deps_venv: "{{ rolecast_env.VIRTUAL_ENV }}"
    _install_deps_creation: {}
    _conda_env_pip: >-
      {{ lookup('install_deps_requirements', [conda_env_file], text=conda_env_result.pip | join(_conda_env_newline)) }}
    _conda_env_newline: "\n"
    _install_deps_wheels:
      extra_indexes: "{{ install_deps_pip_extra_indexes }}"
      requirements: "{{ _conda_env_pip.requirements }}"
      files: "{{ _conda_env_pip.texts }}"
