---
- name: Install Bazel and a JDK
  ansible.builtin.include_role:
    name: rolecast_conda
  vars:
    rolecast_conda_prefix: "{{ bazel_files_prefix }}"
    rolecast_conda_packages:
      - bazel={{ bazel_files_version }}
      # A later JDK warns of much that these versions do.
      - openjdk{{ '<22' if bazel_files_version is version('9', '<') else '' }}
    # conda's launcher writes under the prefix, and splits its arguments.
    rolecast_conda_exclude: "{{ ['bin/bazel'] + bazel_files_spare_paths * (rolecast_slim | default(true) | bool) }}"
    rolecast_conda_exclude_packages: "{{ bazel_files_spare_packages }}"
    rolecast_conda_optional: "{{ bazel_source == 'auto' and bazel_files_is_release }}"

# Bazel calls its installation corrupt unless every file is dated over nine years ahead.
# From version 8 on, each user also locks a file beside it.
- name: Make the install base usable by everybody
  ansible.builtin.shell:
    chdir: "{{ bazel_files_prefix }}/share/bazel/install"
    cmd: |
      set -e
      base=$(echo */)
      date_ahead() { # RHEL's images have no find
        touch --no-dereference --date=2100-01-01T00:00Z "$1"
        set -- "$1"/* "$1"/.[!.]*
        touch --no-create --no-dereference --date=2100-01-01T00:00Z "$@"
        for path; do if [ -d "$path" ] && [ ! -L "$path" ]; then date_ahead "$path"; fi; done
      }
      date_ahead "${base%/}"
      {% if bazel_files_version is version('8', '>=') %}
      install -m 666 /dev/null "${base%/}.lock"
      {% endif %}
  changed_when: rolecast_conda_result.changed
  when: "'unavailable' not in rolecast_conda_result"
