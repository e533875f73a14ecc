# Roles that were written for servers, and looking into failures. test_cases.py explains the keys.

- id: packages-with-no-update
  slow: true
  builds:
    - spec: {roles: [module, clean, command]}
      roles:
        module: [{package: {name: ed}}]
        clean: [{shell: rm -rf /var/lib/apt/lists/*}]
        command: [{command: apt-get install --yes tree}]
      inside: ed --version; tree --version

- id: accounts-and-guards
  builds:
    - spec: {roles: [own]}
      roles:
        own:
          - user: {name: svc, system: true, shell: /usr/sbin/nologin}
          - user: {name: dev, shell: /bin/bash}
          - copy: {dest: /home/dev/bin/, src: mark, mode: "755"}
          - {script: mark, become: true, become_user: svc}
          - {shell: mark, become: true, become_user: dev, become_flags: -i}
          - assert: {that: ["ansible_facts.virtualization_type == ansible_facts.env.container == ansible_connection"]}
      files: {roles/own/files/mark: "#!/bin/sh\nid -un > ~/ran\n"}
      inside: test $(cat /home/svc/ran) = svc; test $(cat /home/dev/ran) = dev

- id: synchronize-is-cached
  builds:
    - before: | # the one collection that it needs, from the release of `ansible` for ansible-core 2.19
        pip download --quiet --no-deps --dest .. ansible==12.3.0
        python - ../ansible-*.whl <<END
        import sys, zipfile
        with zipfile.ZipFile(sys.argv[1]) as wheel:
            wheel.extractall("collections", [name for name in wheel.namelist() if "/ansible/posix/" in name])
        END
      spec: {roles: [tools, sources]}
      roles:
        tools: [{apt: {name: rsync, install_recommends: false}}]
        sources: [{ansible.posix.synchronize: {src: tree/, dest: /opt/my tree/}}]
      files: {roles/sources/files/tree/deep/a: one}
      inside: test $(cat '/opt/my tree/deep/a') = one
    - files: {unrelated: x}
      cached: [sources]
    - files: {roles/sources/files/tree/deep/a: two}
      inside: test $(cat '/opt/my tree/deep/a') = two

- id: edits-to-the-engines-files
  builds:
    - spec: {roles: [names]}
      roles: {names: [{shell: echo 127.0.0.1 mirror.invalid >> /etc/hosts}]}
      says: "warning: names changed /etc/hosts"
    - cached: [names]
      says: "warning: names changed /etc/hosts"
    - roles: {names: [{lineinfile: {path: /etc/hosts, line: 127.0.0.1 mirror.invalid}}]}
      exit: 3
      says: 'hint: the engine mounts /etc/hosts'

- id: the-image-at-the-failing-task
  builds:
    - spec: {roles: [early, work], secrets: {token: {env: TOKEN}}}
      env: &token {TOKEN: correct-horse-battery}
      roles:
        early:
          - command: test -s /run/secrets/token
          - shell: wc /run/secrets/token; mkdir /etc/rolecast
          - copy: {dest: /etc/rolecast/cc.json, content: '{"version": 1, "env": {"CC": "clang"}}'}
        work: [{shell: touch /begun}, {shell: 'touch /half; test -n "$CC"'}, {shell: touch /never}]
      exit: 3
      says: '\$ touch /half; test -n "\$CC".*hint: [^\n]*rolecast_env.*as the failing task left it'
      outside: &kept |
        docker run --rm --pull=never --network=none --entrypoint=ls "$(grep -o 'rolecast-failed:[a-z0-9-]*' ../output | tail -1)" / > kept
        if grep -q 'left it' ../output; then grep begun kept; grep half kept; elif grep begun kept; then false; fi
        if grep -r never kept || grep -r correct-horse-battery "$ROLECAST_CACHE_DIR" ../output; then false; fi
    - env: *token # no search of the layer could find this copy
      roles: {work: [{shell: gzip < /run/secrets/token > /begun; false}]}
      exit: 3
      says: as it stood before work \(it used a secret
      outside: *kept
    - env: *token
      roles: {work: [{copy: {dest: /begun, content: "{{ lookup('env', 'TOKEN') }}"}}, {command: "false"}]}
      exit: 3
      says: as it stood before work \(it used a secret
      outside: *kept

- id: plan-gives-the-true-reason
  builds:
    - spec: {roles: [take]}
      roles: {take: [{name: Take it, fetch: {src: /etc/passwd, dest: out/}}]}
      outside: |
        plan() { rolecast plan --base $BASE --image $IMAGE "$@" 2>&1 || true; }
        plan | grep 'stale.*the task "Take it".*writes a file on the controller'
    - roles: {take: [{command: touch /out}]}
      outside: |
        plan() { rolecast plan --base $BASE --image $IMAGE "$@" 2>&1 || true; }
        echo 'secrets: {home: {env: HOME}}' >> rolecast.yaml
        plan | grep 'facts.*stale *the names of the secrets changed$'
