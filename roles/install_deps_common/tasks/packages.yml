---
# Installs _install_deps_names with the base's package manager, after adding _install_deps_repositories.
- name: Install packages with dnf
  ansible.builtin.include_role:
    name: rolecast_dnf
  vars:
    rolecast_dnf_packages: "{{ _install_deps_names }}"
  when: rolecast_base.manager == 'dnf' and _install_deps_names != []

- name: Install packages with apt
  when: rolecast_base.manager == 'apt' and _install_deps_names + _install_deps_repositories != []
  block:
    - name: Install the packages that were asked for
      ansible.builtin.import_role:
        name: rolecast_apt
        rolespec_validate: false
      vars:
        rolecast_apt_packages: "{{ _install_deps_names }}"
        rolecast_apt_repositories: "{{ _install_deps_repositories }}"
        rolecast_apt_slim: "{{ _install_deps_slim | default(false) }}"

    # clang takes the C++ library of the newest GCC that it sees, whether or not that library is installed.
    - name: Find each GCC that has no g++
      ansible.builtin.shell: |
        for start in /usr/lib/gcc/*-linux-gnu*/*/crtbegin.o; do
          version=$(basename "$(dirname "$start")")
          if [ -e "$start" ] && [ ! -e "/usr/bin/g++-$version" ]; then echo "g++-$version"; fi
        done
      register: install_deps_missing
      changed_when: false
      check_mode: false

    - name: Give every GCC its g++
      ansible.builtin.include_role:
        name: rolecast_apt
      vars:
        rolecast_apt_packages: "{{ install_deps_missing.stdout_lines }}"
        rolecast_apt_repositories: []
        rolecast_apt_slim: true
      when: install_deps_missing.stdout != ""
