# Wrong images and leaks that default settings must not give.

- id: one-tasks-process-does-not-reach-the-next
  both_connections: true
  builds:
    - spec: {roles: [work]}
      files:
        bin/git: |
          #!/bin/sh
          echo git version 2.50.0
      roles:
        work:
          - user: {name: dev}
          - copy: {src: ../../bin/git, dest: /opt/git, mode: "0755"}
          - {git: {repo: /repo, dest: /clone, umask: "077", executable: /opt/git}, failed_when: false}
          - file: {path: /after, state: directory}
          - shell: prlimit --pid $PPID --core=7:7; renice -n 5 -p $PPID
          - shell: echo $(prlimit --core -no SOFT) $(nice) > /limits
          - {shell: id -Gn > ~/before, become: true, become_user: dev}
          - user: {name: dev, groups: staff, append: true}
          - {shell: id -Gn > ~/after, become: true, become_user: dev}
      inside: test $(stat -c %a /after) = 755; grep -qw staff /home/dev/after; grep -v '^7 ' /limits | grep -v ' 5$'

- id: one-interpreter-serves-steps-that-only-write-files
  builds:
    - spec: {roles: [one, two]}
      roles:
        one: [{copy: {dest: /one, content: one}}, {shell: echo $PPID > /first}]
        two: [{copy: {dest: /two, content: two}}, {shell: echo $PPID > /second}]
      env: {ROLECAST_CONNECTION: mitogen}
      inside: cmp /first /second

- id: background-task-awaited-by-a-later-role
  builds:
    - spec: {roles: [start, await]}
      roles:
        start: [{shell: sleep 40, async: 60, poll: 0, register: job}]
        await: [{async_status: {jid: "{{ job.ansible_job_id }}"}, register: seen, until: seen.finished, retries: 1, delay: 1}]
      exit: 3
      says: is ended with that role

- id: a-role-empties-run-and-keeps-downloaded-packages
  slow: true
  builds:
    - spec: {roles: [stash]}
      roles:
        stash:
          - shell: apt-get update -q && apt-get install -y -q --no-install-recommends hello && apt-get purge -y hello
          - shell: rm -rf /run/* /tmp/*
          - shell: |
              apt-get install -y -q --download-only --no-install-recommends hello
              mkdir /opt/debs && mv /var/cache/apt/archives/*.deb /opt/debs/
      inside: dpkg-deb --info /opt/debs/hello_*.deb

- id: secrets-in-compressed-files-settings-and-short-ones
  builds:
    - spec: {secrets: {token: {env: TOKEN}}, roles: [use]}
      roles: {use: [{shell: tar -czf /opt/kept.tar.gz -C /run/secrets token}]}
      env: {TOKEN: made-up-hunter2}
      exit: 3
      says: secret "token" would end up in the image, in /opt/kept.tar.gz
    - roles: {use: [{shell: echo "pin $(cat /run/secrets/token)" > /opt/pin}]}
      env: {TOKEN: "4711"}
      exit: 3
      says: in /opt/pin
    - spec: {secrets: {token: {env: TOKEN}}, config: {labels: {note: made-up-hunter2}}}
      env: {TOKEN: made-up-hunter2}
      exit: 1
      says: settings
    - {spec: {config: {env: {HF_TOKEN: made-up-hunter2}}}, exit: 1, says: the variable HF_TOKEN}

- id: copy-leaves-out-what-is-private
  builds:
    - spec: {copy: [{src: ., dest: /src}]}
      files: {.vault_pass: made-up-hunter2, main.c: x, image.tar: old}
      args: [--vault-password-file, .vault_pass, --output, "oci-archive:image.tar"]
      env: {ROLECAST_CACHE_DIR: cache}
      inside: test "$(ls -A /src | xargs)" = "main.c rolecast.yaml"
    - spec: {tasks: [{copy: {src: .vault_pass, dest: /pass}}]}
      args: [--vault-password-file, .vault_pass]
      exit: 3
      says: the vault's password would end up in the image

- id: config-env-and-the-roles-agree
  builds:
    - spec:
        roles: [{role: rolecast_provide, rolecast_provide_name: a, rolecast_provide_env: {LANG: C.UTF-8}}]
        config: {env: {PATH: "/opt/a/bin:$PATH", LANG: POSIX}}
      inside: grep POSIX /etc/rolecast/a.json
      outside: docker tag $IMAGE $IMAGE-base
    - spec: {roles: [{role: rolecast_provide, rolecast_provide_name: b, rolecast_provide_path: [/opt/b/bin]}]}
      base: $IMAGE-base
      inside: test "$(bash -lc 'echo $PATH')" = "$PATH"; echo $PATH | grep /opt/b/bin:/opt/a/bin

- id: the-pip-module-needs-no-library-in-the-image
  builds:
    - spec:
        tasks:
          - shell: dpkg --purge python3-packaging; printf '#!/bin/sh\necho "$@" >> /asked\n' > /opt/pip; chmod +x /opt/pip
          - pip: {name: six>=1, executable: /opt/pip}
      inside: grep 'install six>=1' /asked; ! python3 -c 'import packaging'

- id: a-cross-device-link-elsewhere-reruns-nothing
  builds:
    - spec: {roles: [first]}
      roles: {first: [{shell: date +%N > /first}]}
    - spec: {roles: [first, link]}
      roles: {link: [{command: "python3 -c 'import os; os.rename(\"/first\", \"/dev/shm/x\")'"}]}
      exit: 3
      cached: [first]
