---
- name: Check the base and the names
  ansible.builtin.assert:
    that:
      - rolecast_base.manager == 'dnf'
      - rolecast_dnf_packages | select('match', '-') == []
    fail_msg: >-
      {{ 'The name of a package cannot start with "-".' if rolecast_base.manager == 'dnf'
         else rolecast_base.name ~ ' does not use dnf, so rolecast_dnf cannot install its packages.' }}
    quiet: true

# ansible.builtin.dnf needs dnf's Python library. RHEL 8 has that only for a Python too old for Ansible.
- name: Install packages with {{ rolecast_base.manager_program }}
  ansible.builtin.command:
    argv: "{{ ['sh', '-ec', _rolecast_dnf_script, rolecast_base.manager_program] + rolecast_dnf_packages }}"
    expand_argument_vars: false
  vars:
    _rolecast_dnf_script: |
      has() { rpm --query --quiet "$@"; }
      # Such a package provides the full one's name, and conflicts with it.
      reduced() { ! has "$1" && { has "$1-minimal" || has "$1-single"; } && has --whatprovides "$1"; }
      erasing= missing=
      if [ "$0" = dnf ]; then erasing=--allowerasing; fi
      for name; do
        shift
        if reduced "$name"; then
          [ "$erasing" ] || continue
          missing=1
        fi
        has "$name" || has --whatprovides "$name" || missing=1
        set -- "$@" "$name"
      done
      [ "$missing" ] || exit 0
      "$0" install -y $erasing --setopt=install_weak_deps=0 "$@"
      "$0" clean all
  register: rolecast_dnf_result
  changed_when: rolecast_dnf_result.stdout != "" and "Nothing to do" not in rolecast_dnf_result.stdout
  when: rolecast_dnf_packages | length > 0
