---
- name: Check the variables
  ansible.builtin.assert:
    that: _configure_env_faults == []
    fail_msg: "{{ _configure_env_faults | join(' ') }}"
    quiet: true
  vars:
    _configure_env_faults: "{{ _configure_env_rules | rejectattr('holds') | map(attribute='fault') }}"

- name: Add a user, a shell or a locale
  ansible.builtin.include_tasks: extras.yml
  when: _configure_env_user != "" or _configure_env_generated or configure_env_shell == "zsh"

- name: Set the locale, let git accept a mounted checkout, and have every shell read the profile
  configure_env_files:
    locale: "{{ configure_env_locale }}"
    safe_directories: "{{ [configure_env_git_safe_directories] | flatten }}"

- name: Let conda_env's links give way to what dnf or a later role has installed
  ansible.builtin.command: /usr/local/lib/conda-env/relink
  register: configure_env_links
  changed_when: configure_env_links.stdout != ""
  when: conda_env_result.env is defined

- name: Provide the environment
  ansible.builtin.import_role:
    name: rolecast_provide
    rolespec_validate: false
  vars:
    rolecast_provide_name: configure_env
    rolecast_provide_rank: 90
    rolecast_provide_env: "{{ {'LANG': configure_env_locale} | combine(_configure_env_vars) }}"
    rolecast_provide_path: "{{ configure_env_path }}"
    rolecast_provide_library_path: "{{ configure_env_library_path }}"
    rolecast_provide_features: {user: "{{ _configure_env_user }}", locale: "{{ configure_env_locale }}"}
