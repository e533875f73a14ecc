---
- name: Make the packages usable with no activation
  when: _conda_env_is_wanted
  block:
    - name: Link into /usr/local what the system lacks
      conda_env_link:
        program: "{{ dict(_conda_env_sources | zip(query('file', *_conda_env_paths, rstrip=false))) }}"
        prefer: "{{ [conda_env_prefer] | flatten | select }}"
      vars:
        _conda_env_sources: [__init__.py, __main__.py, elf.py, links.py, packages.py, system.py]
        _conda_env_paths: "{{ _conda_env_sources | map('regex_replace', '^', 'conda_env_links/') }}"
      register: conda_env_result

    - name: Provide the environment
      ansible.builtin.import_role:
        name: rolecast_provide
        rolespec_validate: false
      vars:
        rolecast_provide_name: conda_env
        rolecast_provide_rank: 60
        rolecast_provide_env: "{{ conda_env_result.env }}"
        rolecast_provide_path: "{{ conda_env_result.folders }}"
        rolecast_provide_library_path: "{{ conda_env_result.library_path }}"
        rolecast_provide_tools: "{{ conda_env_result.tools }}"
        rolecast_provide_features: {prefix: "{{ _conda_env_prefix }}"}

    - name: Install the file's pip requirements
      ansible.builtin.include_tasks: pip.yml
      when: conda_env_pip | bool and conda_env_result.pip != []
