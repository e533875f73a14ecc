---
- name: Install conda packages into {{ rolecast_conda_prefix }}
  rolecast_conda:
    prefix: "{{ rolecast_conda_prefix }}"
    packages: "{{ rolecast_conda_packages }}"
    channels: "{{ rolecast_conda_channels }}"
    exclude: "{{ rolecast_conda_exclude }}"
    exclude_packages: "{{ rolecast_conda_exclude_packages }}"
    exclude_dependencies: "{{ rolecast_conda_exclude_dependencies }}"
    file: "{{ rolecast_conda_file }}"
    text: "{{ lookup('rolecast_conda_text', rolecast_conda_file) if rolecast_conda_file else '' }}"
    environment: "{{ rolecast_conda_environment }}"
    optional: "{{ rolecast_conda_optional }}"
  register: rolecast_conda_result
