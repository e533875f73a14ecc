---
# Installs the default packages together with _install_deps_more, and makes the virtual environment.
- name: Find the base's Python
  ansible.builtin.shell: |
    if command -v python3 > /dev/null; then
      python3 -c 'import os, sys; print("%d.%d.%d" % sys.version_info[:3]); print(os.path.realpath(sys.executable))'
    fi
  register: install_deps_probe
  changed_when: false
  check_mode: false
  when: not _install_deps_from_conda

- name: Install the tools and Python
  vars:
    _install_deps_found: "{{ install_deps_probe.stdout_lines | default([]) or ['0', ''] }}"
    _install_deps_found_fits: >-
      {{ _install_deps_found[0] is version('3.8', '>=') and (not _install_deps_wanted_python
         or (_install_deps_found[0] ~ '.').startswith(_install_deps_wanted_python ~ '.')) }}
    _install_deps_python: >-
      {{ _install_deps_found[1] if _install_deps_found_fits
         else _install_deps_root ~ '/pythons/' ~ _install_deps_conda_python ~ '/bin/python3' if _install_deps_from_conda
         else '/opt/python/bin/python3' }}
    # The name of RHEL's package varies with the release, so dnf is asked for one of its files.
    _install_deps_headers: >-
      {{ [] if not _install_deps_python.startswith('/usr/bin/')
         else ['python3-dev', 'python3-venv'] if rolecast_base.manager == 'apt'
         else [_install_deps_python ~ '-config'] }}
    _install_deps_names: "{{ (_install_deps_system_defaults + _install_deps_more + _install_deps_headers) | unique }}"
  block:
    - name: Install the base's packages
      ansible.builtin.import_tasks: packages.yml
      vars:
        _install_deps_slim: "{{ _install_deps_more == [] }}" # the user's own packages stay whole

    - name: Install another Python
      ansible.builtin.include_tasks: python.yml
      vars:
        _install_deps_prefix: /opt/python
        _install_deps_version: "{{ _install_deps_conda_python }}"
      when: not _install_deps_from_conda and not _install_deps_found_fits

    - name: Link the commands that the base lacks, for later roles and for Bazel's actions, which have a bare PATH
      ansible.builtin.shell: |
        set -e
        mkdir -p /usr/local/bin
        for program in {{ _install_deps_conda_path | map('regex_replace', '$', '/*') | join(' ') }} \
          {{ _install_deps_root }}/pythons/*/bin/python3.[0-9] {{ _install_deps_root }}/pythons/*/bin/python3.[0-9][0-9]
        do
          case $program in *-conda-linux-*) continue ;; */python3.1) continue ;; esac
          [ ! -e "$program" ] || command -v "${program##*/}" > /dev/null || ln -sv "$program" /usr/local/bin/
        done
      register: install_deps_links
      changed_when: install_deps_links.stdout != ""
      when: _install_deps_conda_path + _install_deps_extra_pythons != []

    - name: Fill the virtual environment
      ansible.builtin.import_tasks: venv.yml
      vars:
        _install_deps_creation:
          python: "{{ _install_deps_python }}"
          folders: "{{ _install_deps_conda_path }}"
          commands: >-
            {{ (_install_deps_names + _install_deps_conda_tools + ['gcc', 'g++'] * _install_deps_from_conda)
               | map('regex_replace', '[ =<>:/].*', '') | select('in', _install_deps_commands)
               | map('extract', _install_deps_commands) + _install_deps_extra_pythons
               | map('regex_replace', '^([0-9]+[.][0-9]+).*', 'python\1') }}
