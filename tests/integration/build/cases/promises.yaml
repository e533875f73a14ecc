# Ways in which a cache, a layer or a connection gives a stale or wrong image. test_cases.py explains the keys.

- id: variables
  both_connections: true
  builds:
    - spec: {vars: {word: one, line: "{{ word }}!"}, roles: [first, write]}
      roles:
        first: [{copy: {dest: /first, content: x}}]
        write: [{copy: {dest: /out, content: "{{ line }}"}}]
      inside: test $(cat /out) = 'one!'
    - cached: [first, write]
    - args: [-e, word=two]
      cached: [first]
      says: word
      inside: test $(cat /out) = 'two!'
    - cached: [first, write]
      inside: test $(cat /out) = 'one!'

- id: variable-with-a-computed-name
  builds:
    - spec: {vars: {stage: build, build_list: one}, roles: [write]}
      roles: {write: [{copy: {dest: /out, content: "{{ lookup('vars', stage ~ '_list') }}"}}]}
    - args: [-e, build_list=two]
      inside: test $(cat /out) = two

- id: variable-that-was-undefined
  builds:
    - spec: {roles: [write]}
      roles: {write: [{copy: {dest: /out, content: "{{ word | default('none') }}"}}]}
    - args: [-e, word=two]
      inside: test $(cat /out) = two

- id: template-and-file-mode
  builds:
    - spec: {roles: [write]}
      roles: {write: [{template: {src: t.j2, dest: /out}}, {copy: {src: tool, dest: /tool, mode: preserve}}]}
      files: {roles/write/templates/t.j2: one, roles/write/files/tool: x}
    - files: {roles/write/templates/t.j2: two}
      says: t\.j2
      inside: test $(cat /out) = two
    - before: chmod 755 roles/write/files/tool
      inside: test -x /tool
    - before: touch roles/write/files/tool; echo notes > README.md
      cached: [write]

- id: file-outside-the-role
  builds:
    - spec: {roles: [first, write]}
      roles:
        first: [{copy: {dest: /first, content: x}}]
        write: [{copy: {src: "{{ playbook_dir }}/requirements.txt", dest: /out}}]
      files: {requirements.txt: one}
    - files: {requirements.txt: two}
      cached: [first]
      inside: test $(cat /out) = two

- id: environment-lookup
  builds:
    - spec: {roles: [write]}
      roles: {write: [{copy: {dest: /out, content: "{{ lookup('env', 'CASE_WORD') }}"}}]}
      env: {CASE_WORD: one}
    - env: {CASE_WORD: one, UNRELATED: x}
      cached: [write]
    - env: {CASE_WORD: two}
      inside: test $(cat /out) = two

- id: command-on-the-controller
  builds:
    - spec: {roles: [write]}
      roles: {write: [{copy: {dest: /out, content: "{{ lookup('pipe', 'cat ' ~ (playbook_dir ~ '/../word') | quote) }}"}}]}
      before: echo one > ../word
    - before: echo two > ../word
      inside: test $(cat /out) = two

- id: facts-pass-between-roles
  builds:
    - spec: {roles: [learn, write]}
      roles:
        learn: [{set_fact: {word: one}}, {command: echo said, register: heard}]
        write: [{copy: {dest: /out, content: "{{ word | default('lost') }}-{{ heard.stdout | default('lost') }}"}}]
      inside: test $(cat /out) = one-said
    - roles: {write: [{copy: {dest: /out, content: "{{ word | default('lost') }}+{{ heard.stdout | default('lost') }}"}}]}
      cached: [learn]
      inside: test $(cat /out) = one+said
    - roles: {learn: [{set_fact: {word: two}}, {command: echo said, register: heard}]}
      inside: test $(cat /out) = two+said

- id: defaults-are-seen-by-other-roles
  builds:
    - spec: {roles: [owner, write]}
      roles:
        owner: [{copy: {dest: /first, content: x}}]
        write: [{copy: {dest: /out, content: "{{ owner_word | default('lost') }}"}}]
      files: {roles/owner/defaults/main.yml: {owner_word: one}}
      inside: test $(cat /out) = one
    - files: {roles/owner/defaults/main.yml: {owner_word: two}}
      inside: test $(cat /out) = two

- id: handler-of-another-role
  builds:
    - spec: {roles: [owner, write]}
      roles:
        owner: [{copy: {dest: /first, content: x}}]
        write: [{copy: {dest: /in, content: one}, notify: publish}]
      files: {roles/owner/handlers/main.yml: [{name: publish, command: cp /in /out}]}
      inside: test $(cat /out) = one
    - roles: {write: [{copy: {dest: /in, content: two}, notify: publish}]}
      inside: test $(cat /out) = two

- id: dependencies-run-once
  builds:
    - spec: {roles: [a, b]}
      roles:
        common: [{shell: echo one >> /out}]
        a: [{copy: {dest: /a, content: x}}]
        b: [{copy: {dest: /b, content: x}}]
      files:
        roles/a/meta/main.yml: {dependencies: [common]}
        roles/b/meta/main.yml: {dependencies: [{role: common}]}
      inside: test "$(cat /out)" = one
    - roles: {common: [{shell: echo two >> /out}]}
      inside: test "$(cat /out)" = two

- id: role-included-by-a-variable
  builds:
    - spec: {vars: {kind: gpu}, roles: [choose]}
      roles:
        choose: [{include_role: {name: "for_{{ kind }}"}}]
        for_gpu: [{copy: {dest: /out, content: one}}]
    - roles: {for_gpu: [{copy: {dest: /out, content: two}}]}
      inside: test $(cat /out) = two

- id: included-role-leaves-defaults-and-handlers
  slow: true
  builds:
    - spec: {roles: [choose, write]}
      roles:
        choose: [{include_role: {name: inner, public: true}}]
        inner: [{copy: {dest: /first, content: x}}]
        write: [{copy: {dest: /in, content: "{{ inner_word | default('lost') }}"}, notify: publish}]
      files:
        roles/inner/defaults/main.yml: {inner_word: one}
        roles/inner/handlers/main.yml: [{name: publish, command: cp /in /out}]
    - roles: {write: [{copy: {dest: /in, content: "{{ inner_word | default('lost') }}+"}, notify: publish}]}
      inside: test $(cat /out) = one+

- id: tasks-from-outside-the-role
  slow: true
  builds:
    - spec: {roles: [a, b, c]}
      roles:
        a: [{import_tasks: ../../../imported.yml}]
        b: [{include_tasks: "{{ playbook_dir }}/included.yml"}]
        c: [{include_tasks: "{{ playbook_dir }}/included.yml"}]
      files:
        imported.yml: [{shell: echo one > /a}]
        included.yml: [{shell: "echo one > /{{ role_name }}"}]
    - files: {imported.yml: [{shell: echo two > /a}]}
      inside: test $(cat /a) = two
    - files: {included.yml: [{shell: "echo {{ 'two' if role_name == 'c' else 'one' }} > /{{ role_name }}"}]}
      inside: test $(cat /c) = two

- id: same-result-spares-later-steps
  builds:
    - spec: {roles: [first, second]}
      roles:
        first: [{copy: {dest: /first, content: x}}]
        second: [{shell: cp /first /second}]
    - roles: {first: [{name: Now with a name, copy: {dest: /first, content: x}}]}
      built: [first]
      cached: [second]
    - roles: {first: [{copy: {dest: /first, content: y}}]}
      inside: test $(cat /second) = y

- id: failure-is-never-kept
  both_connections: true
  builds:
    - spec: {roles: [first, second]}
      roles:
        first: [{copy: {dest: /first, content: x}}]
        second: [{copy: {dest: /out, content: one}}]
    - roles: {second: [{copy: {dest: /out, content: two}}, {name: Try each, shell: "{{ item }}", loop: ["true", "echo no room >&2; false"]}]}
      exit: 3
      says: Try each.*no room
      inside: test $(cat /out) = one
    - exit: 3
      cached: [first]

- id: every-kind-of-file
  builds:
    - spec: {roles: [make, alter]}
      roles:
        make:
          - shell: |
              set -e; mkdir -p /t/gone/deep /t/was-dir /t/refilled /t/empty; cd /t
              touch gone/deep/f was-dir/f refilled/old was-file mode-only 'sp ace' ü $(printf 'n%.0s' $(seq 200)) "$(printf 'a\nb')"
              echo x > one; ln one two; ln -s nowhere dangling; mkfifo pipe
              cp /bin/true suid; chown 1234:5678 suid; chmod 4750 suid
              cp /bin/true capable
              python3 -c "import os; os.setxattr('capable', 'security.capability', bytes.fromhex('0100000200200000' + '00' * 12))"
        alter:
          - shell: |
              set -e; cd /t; rm -r gone was-dir refilled was-file /usr/bin/factor
              touch was-dir; mkdir was-file refilled; touch refilled/new; chmod 600 mode-only
      inside: |
        cd /t; test ! -e gone; test ! -e /usr/bin/factor; test -f was-dir; test -d was-file; test -d empty
        test "$(ls refilled)" = new; test one -ef two; test -L dangling; test -p pipe
        test -f 'sp ace'; test -f ü; test -f nnnn*; test -f "$(printf 'a\nb')"
        test $(stat -c %a mode-only) = 600; test $(stat -c %u:%g:%a suid) = 1234:5678:4750
        python3 -c "import os; os.getxattr('capable', 'security.capability')"

- id: what-a-role-puts-in-a-cache-folder-stays
  slow: true
  builds:
    - spec: {roles: [make, use]}
      roles:
        make: [{shell: "mkdir -p /var/cache/tool /var/log/tool; echo one > /var/cache/tool/index; echo two > /tmp/unpacked"}]
        use: [{shell: cat /var/cache/tool/index /tmp/unpacked > /out}]
      inside: test "$(echo $(cat /out))" = 'one two'; test -d /var/log/tool; test -f /var/cache/tool/index
    - roles: {use: [{shell: cat /tmp/unpacked /var/cache/tool/index > /out}]}
      inside: test "$(echo $(cat /out))" = 'two one'

- id: package-lists-serve-the-next-role
  slow: true
  builds:
    - spec: {roles: [update, install]}
      roles:
        update: [{apt: {update_cache: true}}]
        install: [{apt: {name: hello}}]
      inside: hello
    - roles: {install: [{apt: {name: tree}}]}
      cached: [update]
      inside: tree --version; test ! -e /usr/bin/hello

- id: nothing-of-the-build-is-left
  both_connections: true
  builds:
    - spec: {roles: [write]}
      roles: {write: [{copy: {dest: /out, content: x}}, {command: "true"}]}
      env: {no_proxy: case.invalid}
      outside: |
        list() { docker run --rm --network=none $1 find / -xdev -not -path '/etc/rolecast*' | sort; }
        test "$(comm -13 <(list $BASE) <(list $IMAGE))" = /out
        test -z "$(docker inspect $IMAGE | grep case.invalid)"

- id: the-base-keeps-its-settings
  builds:
    - before: |
        c=$(docker create --network=none $BASE useradd -m dev); docker start -a $c
        docker commit -c 'USER dev' -c 'WORKDIR /home/dev' -c 'ENTRYPOINT ["/bin/echo"]' -c 'CMD ["hi"]' -c 'ENV KEPT=yes' $c $IMAGE-base; docker rm $c
      base: $IMAGE-base
      spec: {roles: [write]}
      roles: {write: [{shell: echo $KEPT > /out}, {command: touch /home/dev/mine, become: true, become_user: dev}]}
      inside: test $(cat /out) = yes; test $(stat -c %U /home/dev/mine) = dev
      outside: test "$(docker inspect -f '{{.Config.User}} {{.Config.WorkingDir}} {{.Config.Entrypoint}} {{.Config.Cmd}}' $IMAGE)" = 'dev /home/dev [/bin/echo] [hi]'

- id: base-without-python
  slow: true
  builds:
    - before: |
        c=$(docker create --network=none $BASE apt-get purge -y --autoremove python3-minimal); docker start -a $c
        docker commit -c 'CMD ["bash"]' $c $IMAGE-base; docker rm $c
      base: $IMAGE-base
      spec: {roles: [write]}
      roles: {write: [{apt: {name: hello, update_cache: true}}]}
      inside: hello

- id: playbook-for-localhost-runs-in-the-image
  slow: true
  both_connections: true
  builds:
    - files:
        site.yml:
          - hosts: localhost
            connection: local
            pre_tasks: [{include_vars: config/words.yml, tags: always}]
            roles: [{role: write, tags: wanted}, {role: other, tags: unwanted}]
          - hosts: webservers
            tasks: [{copy: {dest: /second-play, content: "{{ ansible_facts.distribution_major_version }}"}, tags: wanted}]
        config/words.yml: {word: one}
      roles:
        write: [{copy: {dest: /tmp/rolecast-case-localhost, content: "{{ word }}"}}]
        other: [{copy: {dest: /other, content: x}}]
      args: [site.yml, --tags, wanted]
      inside: test $(cat /tmp/rolecast-case-localhost) = one; test ! -e /other; test $(cat /second-play) = 13
      outside: test ! -e /tmp/rolecast-case-localhost
    - files: {config/words.yml: {word: two}}
      args: [site.yml]
      inside: test $(cat /tmp/rolecast-case-localhost) = two; test -e /other

- id: only-delegation-reaches-the-host
  both_connections: true
  builds:
    - files:
        site.yml:
          - hosts: all
            vars: {ansible_connection: local}
            tasks:
              - copy: {dest: /tmp/rolecast-case-local, content: x}
              - copy: {dest: "{{ playbook_dir }}/delegated", content: x}
                delegate_to: localhost
      args: [site.yml]
      inside: test -e /tmp/rolecast-case-local
      outside: test -e delegated; test ! -e /tmp/rolecast-case-local

- id: version-keeps-its-zero
  builds:
    - spec: "vars: {python_version: 3.10}\nroles: [write]\n"
      roles: {write: [{copy: {dest: /out, content: "python{{ python_version }}"}}]}
      inside: test $(cat /out) = python3.10

- id: secret-stays-out
  builds:
    - spec: {secrets: {token: {env: CASE_TOKEN}}, roles: [use]}
      roles: {use: [{shell: "cat /run/secrets/token; wc -c < /run/secrets/token > /out"}]}
      args: [-vv]
      env: {CASE_TOKEN: hunter2hunter2}
      inside: test $(cat /out) = 14; test ! -e /run/secrets/token
      outside: test -z "$(docker save $IMAGE | grep -ac hunter2hunter2 | grep -vx 0)$(grep -rl hunter2hunter2 ..)"
    - env: {CASE_TOKEN: rotated}
      cached: [use]

- id: values-stay-text
  builds:
    - spec: {vars: {configure_env_vars: {ODD: "a b'c\"d`touch /tmp/ran`$(touch /tmp/ran)\\e;#"}}, roles: [configure_env]}
      inside: |
        want=$(printf '%s' 'a b'"'"'c"d`touch /tmp/ran`$(touch /tmp/ran)\e;#')
        test "$ODD" = "$want"; test "$(env -i bash -lc 'printf %s "$ODD"')" = "$want"; test ! -e /tmp/ran

- id: etc-environment-is-not-read
  builds:
    - spec: {roles: [sets, reads]}
      roles:
        sets: [{ping: {}}, {shell: echo WORD=set >> /etc/environment}]
        reads: [{shell: "echo ${WORD-unset} > /out"}]
      inside: test $(cat /out) = unset
