---
- name: Add apt repositories
  rolecast_apt_sources:
    repositories: "{{ rolecast_apt_repositories }}"
  when: rolecast_apt_repositories | length > 0
  register: rolecast_apt_added

- name: Install apt packages
  ansible.builtin.apt:
    name: "{{ rolecast_apt_packages }}"
    install_recommends: false
    allow_downgrade: "{{ '=' in rolecast_apt_packages | join }}"
  when: rolecast_apt_added is not changed
  register: rolecast_apt_attempt
  failed_when: false # the package lists may be absent or old; any other fault shows again below

- name: Fetch the package lists and install apt packages
  ansible.builtin.apt:
    name: "{{ rolecast_apt_packages }}"
    install_recommends: false
    allow_downgrade: "{{ '=' in rolecast_apt_packages | join }}"
    update_cache: true
    update_cache_retries: 2
  when: rolecast_apt_attempt is skipped or 'msg' in rolecast_apt_attempt
  register: rolecast_apt_retry

- name: Leave out what the new packages bring and nobody needs
  rolecast_apt_slim:
    packages: "{{ _rolecast_apt_new }}"
  vars:
    _rolecast_apt_new: >-
      {{ [rolecast_apt_attempt, rolecast_apt_retry] | map(attribute='stdout', default='') | join(' ')
         | regex_findall('Selecting previously unselected package ([a-z0-9+.:-]+)[.]') }}
  when: rolecast_apt_slim | bool and rolecast_slim | default(true) | bool and _rolecast_apt_new != []
