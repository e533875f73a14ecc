---
- name: Ask what apt offers
  ansible.builtin.command:
    argv: [sh, -c, "{{ lookup('file', 'probe.sh') }}", probe.sh, "{{ clang_version | string }}"]
    expand_argument_vars: false
  register: clang_probe
  changed_when: false
  check_mode: false
  when: not _clang_standalone

- name: Install with apt
  when: _clang_source != 'conda'
  block:
    - name: Check that the base has this version
      ansible.builtin.assert:
        that: _clang_source == 'llvm' or clang_version | int in _clang_apt.offered
        fail_msg: >-
          {{ rolecast_base.codename }} has no clang-{{ clang_version }}. Set clang_version to one of
          {{ _clang_apt.offered | join(', ') }}, or clang_source to conda or llvm.
        quiet: true

    - name: Install clang {{ clang_version }}
      ansible.builtin.import_role:
        name: rolecast_apt
        rolespec_validate: false
      vars:
        # clang takes the C++ library of the newest GCC that it sees, whether or not that library is installed.
        rolecast_apt_packages: >-
          {{ _clang_apt_packages | flatten | map('replace', 'N', clang_version | string)
             + _clang_apt.gcc | map('regex_replace', '(.+)', 'libstdc++-\1-dev') }}
        rolecast_apt_repositories: "{{ [_clang_repository] if _clang_source == 'llvm' else [] }}"
        rolecast_apt_slim: true

    # By default clang leaves out the types that libstdc++ defines, and gdb cannot print a std::string.
    - name: Have -g describe the types of the C++ library
      ansible.builtin.copy:
        dest: "{{ _clang_bin }}/{{ item }}.cfg"
        content: "# Written by the role clang-17, so that debuggers can print a std::string.\n-fstandalone-debug\n"
        mode: "0644"
      loop: [clang, clang++]
      when: _clang_reads_configuration

- name: Download from conda-forge the version that apt lacks
  ansible.builtin.include_role:
    name: clang_files
    tasks_from: conda
  when: _clang_source == 'conda' and not _clang_standalone

- name: Link the unversioned names for later roles and for Bazel's actions, which have a bare PATH
  ansible.builtin.shell: |
    mkdir -p /usr/local/bin
    for name in {{ _clang_commands | map('quote') | join(' ') }}; do
      real={{ _clang_bin }}/$name
      [ -x "$real" ] || { echo "the packages did not bring $real" >&2; exit 1; }
      [ "$(readlink "/usr/local/bin/$name")" = "$real" ] || ln -sfv "$real" /usr/local/bin/ || exit
    done
    for name in ar nm objcopy objdump ranlib strip; do # a base may have no binutils
      command -v $name > /dev/null || [ ! -x {{ _clang_bin }}/llvm-$name ] ||
        ln -sv {{ _clang_bin }}/llvm-$name /usr/local/bin/$name || exit
    done
  register: clang_links
  changed_when: clang_links.stdout != ""

# Through /usr/bin/clang-N and with -no-canonical-prefixes, clang's own headers get paths that Bazel refuses.
- name: Provide the compiler by its real path
  ansible.builtin.import_role:
    name: rolecast_provide
    rolespec_validate: false
  vars:
    rolecast_provide_name: clang
    rolecast_provide_env: {CC: "{{ _clang_bin }}/clang", CXX: "{{ _clang_bin }}/clang++"}
    rolecast_provide_path: ["{{ _clang_bin }}"]
    rolecast_provide_tools: >-
      {% set tools = {} -%}
      {% for name in _clang_commands -%}
      {% set _ = tools.update({name: {'path': _clang_bin ~ '/' ~ name, 'version': clang_version}}) -%}
      {% endfor -%}
      {{ tools }}
    rolecast_provide_features:
      sanitizers: "{{ clang_sanitizers | bool }}"
      openmp: "{{ clang_openmp | bool }}"
      libcxx: "{{ clang_libcxx | bool }}"
      standalone_debug: "{{ _clang_reads_configuration }}"
