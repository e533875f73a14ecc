---
- name: Look for a CUDA of the base's own
  cuda_base:
    prefix: "{{ _cuda_prefix }}"
  register: cuda_base

- name: Refuse what cannot work
  ansible.builtin.assert:
    that: _cuda_faults == []
    fail_msg: "{{ _cuda_faults | join('\n') }}"
    quiet: true
  vars:
    _cuda_faults: >-
      {{ _cuda_settings | cuda_base_faults(cuda_base, _cuda_libraries + _cuda_extra)
         or _cuda_settings | cuda_faults(rolecast_base.codename) }}

- name: Download CUDA {{ cuda_version }}
  ansible.builtin.include_tasks: "{{ cuda_source }}.yml"
  when: cuda_source in ["conda", "redist"]

- name: Lay it out as NVIDIA's installer does, and fit it to the C library
  cuda_arrange:
    prefix: "{{ _cuda_prefix }}"
    major: "{{ _cuda_plan.major }}"
  when: cuda_source in ["conda", "redist"]
