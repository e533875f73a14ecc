# What people bring along: inventories, plugins, vaults, requirements. test_cases.py explains the keys.

- id: group-and-host-variables
  builds:
    - files:
        site.yml: [{hosts: "web:&box", gather_facts: false, vars_files: [vars.yml], roles: [first, write]}]
        group_vars/web.yml: {group_word: one, unread: a}
        host_vars/box.yml: {host_word: h}
        vars.yml: {file_word: f, unread_too: a}
      roles:
        first: [{copy: {dest: /first, content: x}}]
        write: [{copy: {dest: /out, content: "{{ group_word }}{{ host_word }}{{ file_word }}{{ late | default('') }}"}}]
      args: [site.yml]
      inside: test $(cat /out) = onehf
    - files: {group_vars/web.yml: {group_word: one, unread: b}, vars.yml: {file_word: f, unread_too: b}}
      args: [site.yml]
      cached: [first, write]
    - files: {group_vars/all/new.yml: {late: "!"}}
      args: [site.yml]
      cached: [first]
      says: variable late is new
      inside: test $(cat /out) = 'onehf!'

- id: the-same-value-from-a-stronger-source
  builds:
    - files: {site.yml: [{hosts: all, gather_facts: false, vars: {word: play}, roles: [write]}]}
      roles: {write: [{copy: {dest: /out, content: "{{ word }}"}, vars: {word: task}}]}
      args: [site.yml]
      inside: test $(cat /out) = task
    - args: [site.yml, -e, word=play]
      inside: test $(cat /out) = play

- id: a-fact-set-to-the-value-it-had
  builds:
    - spec: {vars: {start: one}, roles: [first, second, write]}
      roles:
        first: [{set_fact: {word: "{{ start }}"}}]
        second: [{set_fact: {word: one}}]
        write: [{copy: {dest: /out, content: "{{ word }}{{ start }}"}}]
    - args: [-e, start=two]
      cached: [second]
      inside: test $(cat /out) = onetwo

- id: two-roles-register-the-same-name
  slow: true
  builds:
    - spec: {roles: [first, again, peeks]}
      roles:
        first: [{command: "echo {{ word | default('one') }}", register: result}]
        again:
          - {command: echo own, register: result, failed_when: result.rc != 0}
          - copy: {dest: /again, content: "{{ result.stdout }}"}
          - set_fact: {result: {stdout: "{{ other | default('a') }}"}}
        peeks:
          - {shell: "echo {{ result.stdout }} > /peeks", register: result, failed_when: result.rc != 0}
    - args: [-e, word=two]
      built: [first]
      cached: [again, peeks]
    - args: [-e, other=b]
      inside: test $(cat /again /peeks | tr -d '\n') = ownb
    - args: [-e, '{"result": {"stdout": "given"}}']
      inside: test $(cat /again) = given

- id: all-variables-at-once
  builds:
    - spec: {vars: {x_a: one}, roles: [a, b, c]}
      roles:
        a: [{debug: {msg: "{{ hostvars[inventory_hostname]['x_a'] }}"}}]
        b: [{debug: {msg: "{{ vars['x_a'] }}"}}]
        c: [{debug: {msg: "{{ query('varnames', '^x_') }}"}}]
    - files: {unrelated: x}
      roles: {c: [{debug: {msg: "{{ query('varnames', '^x') }}"}}]}
      cached: [a, b]
    - args: [-e, x_b=two]
      built: [a, b, c]

- id: files-that-were-looked-for
  slow: true
  builds:
    - spec: {roles: [found, globbed, folder]}
      roles:
        found: [{copy: {src: "{{ lookup('first_found', ['own.txt', 'default.txt']) }}", dest: /found}}]
        globbed: [{copy: {dest: /globbed, content: "{{ query('fileglob', 'conf/*') | map('basename') | sort | join }}"}}]
        folder: [{copy: {src: tree/, dest: /tree}}]
      files: {default.txt: default, conf/a: x, tree/deep/one: x}
    - files: {tree/deep/two: x}
      cached: [found, globbed]
      inside: test -e /tree/deep/two
    - files: {roles/found/own.txt: own, conf/b: x}
      says: own.txt is new
      inside: test $(cat /found) = own; test $(cat /globbed) = ab

- id: a-link-that-is-pointed-elsewhere
  builds:
    - spec: {roles: [write]}
      roles: {write: [{copy: {src: "{{ lookup('first_found', playbook_dir ~ '/current/word') }}", dest: /out}}]}
      files: {one/word: one, two/word: two}
      before: ln -s one current
    - before: ln -sfn two current
      inside: test $(cat /out) = two

- id: template-includes-another
  slow: true
  builds:
    - spec: {vars: {word: one}, roles: [write]}
      roles: {write: [{template: {src: outer.j2, dest: /out}}]}
      files: {roles/write/templates/outer.j2: "{% include 'inner.j2' %}", roles/write/templates/inner.j2: "{{ word }}"}
    - args: [-e, word=two]
      inside: test $(cat /out) = two
    - files: {roles/write/templates/inner.j2: three}
      inside: test $(cat /out) = three

- id: local-modules-and-plugins
  slow: true
  both_connections: true
  builds:
    - spec: {vars: {direct: one}, roles: [first, module, filter, lookup]}
      roles:
        first: [{copy: {dest: /first, content: x}}]
        module: [{own: {}}]
        filter: [{copy: {dest: /filter, content: "{{ 'x' | shout }}"}}]
        lookup: [{copy: {dest: /lookup, content: "{{ lookup('peek') }}"}}]
      files:
        library/own.py: |
          from ansible.module_utils.basic import AnsibleModule
          from ansible.module_utils.words import WORD
          open("/module", "w").write(WORD)
          AnsibleModule({}).exit_json(changed=True)
        module_utils/words.py: WORD = "one"
        filter_plugins/f.py: |
          class FilterModule:
              def filters(self): return {"shout": lambda text: text + "1"}
        lookup_plugins/peek.py: |
          from ansible.plugins.lookup import LookupBase
          class LookupModule(LookupBase):
              def run(self, terms, variables=None, **kwargs): return [variables["direct"]]
      inside: test $(cat /module)$(cat /filter)$(cat /lookup) = onex1one
    - before: sed -i s/1/2/ filter_plugins/f.py
      cached: [first, module]
      inside: test $(cat /filter) = x2
    - args: [-e, direct=two]
      cached: [first, module, filter]
      inside: test $(cat /lookup) = two
    - files: {module_utils/words.py: WORD = "two"}
      cached: [first]
      inside: test $(cat /module) = two

- id: included-role-brings-a-module
  slow: true
  builds:
    - spec: {roles: [choose, use]}
      roles:
        choose: [{include_role: {name: inner}}]
        inner: [{own: {}}]
        use: [{include_tasks: own.yml}]
      files:
        roles/inner/library/own.sh: "#!/bin/sh\necho one >> /out; echo {}\n"
        roles/use/tasks/own.yml: [{own: {}}]
    - files: {roles/use/tasks/own.yml: [{own: {}}, {own: {}}]}
      cached: [choose]
      inside: test "$(echo $(cat /out))" = 'one one one'
    - files: {roles/inner/library/own.sh: "#!/bin/sh\necho two >> /out; echo {}\n"}
      inside: test "$(echo $(cat /out))" = 'two two two'

- id: roles-included-by-tasks-cache-one-by-one
  slow: true
  builds:
    - files:
        site.yml:
          - hosts: all
            gather_facts: false
            tasks:
              - import_role: {name: a}
              - include_role: {name: b, public: true}
              - include_role: {name: c}
            post_tasks: [{shell: cat /handled > /post}]
        roles/b/handlers/main.yml: [{name: publish, shell: "echo {{ b_word }} > /handled"}]
        roles/b/defaults/main.yml: {b_word: one}
        roles/b/meta/main.yml: {dependencies: [common]}
        roles/c/meta/main.yml: {dependencies: [common]}
      roles:
        common: [{shell: echo once >> /common}]
        a: [{copy: {dest: /a, content: x}}]
        b: [{copy: {dest: /b, content: x}, notify: publish}]
        c: [{copy: {dest: /c, content: one}}]
      args: [site.yml]
      inside: test $(cat /post) = one; test $(cat /common) = once
    - roles: {c: [{copy: {dest: /c, content: "{{ b_word }}{{ 'b' in ansible_role_names }}"}}]}
      args: [site.yml]
      cached: [a, b]
      inside: test $(cat /post) = one; test $(cat /c) = oneTrue; test $(cat /common) = once

- id: handlers-flushed-midway
  builds:
    - spec: {roles: [notify, flush, last]}
      roles:
        notify: [{command: "true", notify: count}]
        flush: [{meta: flush_handlers}]
        last: [{shell: echo last >> /out}]
      files: {roles/notify/handlers/main.yml: [{name: count, shell: echo one >> /out}]}
    - roles: {last: [{shell: echo final >> /out}]}
      cached: [notify, flush]
      inside: test "$(echo $(cat /out))" = 'one final'
    - files: {roles/notify/handlers/main.yml: [{name: count, shell: echo two >> /out}]}
      inside: test "$(echo $(cat /out))" = 'two final'

- id: rescue-and-early-end
  builds:
    - files:
        site.yml:
          - {hosts: all, gather_facts: false, roles: [rescued, stop, never]}
          - {hosts: all, gather_facts: false, roles: [last]}
      roles:
        rescued: [{block: [{command: "false"}], rescue: [{set_fact: {word: "{{ ansible_failed_result.rc }}"}}]}]
        stop: [{meta: end_play}]
        never: [{command: touch /never}]
        last: [{copy: {dest: /out, content: "{{ word }}"}}]
      args: [site.yml]
    - roles: {last: [{copy: {dest: /out, content: "{{ word }}!"}}]}
      args: [site.yml]
      cached: [rescued, stop]
      inside: test $(cat /out) = '1!'; test ! -e /never

- id: results-of-tasks-that-failed
  both_connections: true
  builds:
    - spec: {roles: [try, write]}
      roles:
        try:
          - {command: "false", register: ignored, ignore_errors: true}
          - {command: "false", register: overruled, failed_when: false, loop: [1]}
          - {copy: {src: absent, dest: /x}, register: raised, ignore_errors: true}
          - {debug: {msg: "{{ undefined }}"}, register: broken, ignore_errors: true}
          - {command: "true", register: retried, retries: 1, delay: 0, until: retried.attempts == 2, ignore_errors: true}
        write: [{ping: {}}]
    - roles: {write: [{copy: {dest: /out, content: "{{ [ignored, overruled, raised, broken] | map(attribute='failed', default=false) | join }}"}}]}
      cached: [try]
      inside: test $(cat /out) = TrueFalseTrueTrue

- id: groups-made-on-the-way
  builds:
    - spec: {roles: [group, write]}
      roles:
        group: [{group_by: {key: "os_{{ ansible_facts.os_family }}"}}]
        write: [{copy: {dest: /out, content: "{{ word }}"}}]
      files: {group_vars/os_Debian.yml: {word: one}}
    - files: {group_vars/os_Debian.yml: {word: two}}
      inside: test $(cat /out) = two

- id: vaulted-values-stay-out-of-records
  builds:
    - files:
        ansible.cfg: "[defaults]\nvault_password_file = ../password\nstdout_callback = missing\nstrategy = free\n"
        ../password: open sesame
        group_vars/all.yml: {hidden: swordfish42}
      before: ansible-vault encrypt group_vars/all.yml
      spec: {roles: [use, derive, quiet, write]}
      roles:
        use: [{copy: {dest: /length, content: "{{ hidden | length }}"}}]
        derive: [{set_fact: {derived: "{{ hidden | upper }}"}}]
        quiet: [{shell: echo marlin$((40 + 2)), register: said, no_log: true}]
        write: [{copy: {dest: /out, content: "{{ derived | length }}"}}]
      outside: test -z "$(grep -rliE 'swordfish42|marlin42' ../cache)"
    - roles: {write: [{copy: {dest: /out, content: "{{ derived | length }}-{{ said.stdout | length }}"}}]}
      cached: [use]
      inside: test $(cat /out) = 11-8
    - cached: [use, derive, quiet, write]
    - before: "echo 'hidden: x' > group_vars/all.yml; ansible-vault encrypt group_vars/all.yml"
      inside: test $(cat /length) = 1

- id: tagged-values-in-a-spec
  builds:
    - before: |
        echo sesame > ../password
        { echo "vars:"; echo "  raw: !unsafe '{{ x }}'"; echo "  mounts: one"; echo -n "  "
          ansible-vault encrypt_string --vault-password-file ../password --name hidden swordfish
          echo; echo "roles: [write]"; } > rolecast.yaml
      roles: {write: [{copy: {dest: /out, content: "{{ raw }} {{ hidden }} {{ mounts }}"}}]}
      args: [--vault-password-file, ../password]
      inside: test "$(cat /out)" = '{{ x }} swordfish one'
    - args: [--vault-password-file, ../password, -e, mounts=two]
      inside: grep two /out

- id: secret-in-a-layer-or-a-result
  both_connections: true
  builds:
    - spec: {secrets: {token: {file: /dev/null}, key: {env: CASE_KEY}}, roles: [read, leak]}
      env: {CASE_KEY: hunter2hunter2}
      roles:
        read: [{slurp: {src: /run/secrets/key}, register: read}]
        leak: [{shell: cat /run/secrets/key | tee /etc/leak}]
      args: [-vv]
      exit: 3
      says: secret "key".*/etc/leak
      outside: test -z "$(grep -rlE 'hunter2hunter2|aHVudGVyMmh1bnRl' ..)"

- id: become-and-transfers
  both_connections: true
  builds:
    - before: head -c 3000000 /dev/urandom > big; sha256sum < big > sum
      files: {hello.sh: "#!/bin/sh\necho $1 > ~/script\n"}
      spec: {roles: [write]}
      roles:
        write:
          - user: {name: dev}
          - copy: {src: "{{ item }}", dest: "/{{ item }}"}
            loop: [big, sum]
          - block:
              - copy: {dest: ~/copied, content: x}
              - script: hello.sh hi
              - shell: echo $HOME $USER > ~/who
            become: true
            become_user: dev
          - raw: echo raw
            register: raw
          - shell: echo {{ raw.stdout | trim }} > /raw
            async: 30
            poll: 1
          - command: touch /elsewhere
            delegate_to: db.example
          - shell: (sleep 1; while :; do date > /daemon; done) > /dev/null 2>&1 &
      inside: |
        test "$(sha256sum < /big)" = "$(cat /sum)"; test "$(cat /home/dev/who)" = '/home/dev dev'
        test $(stat -c %U /home/dev/copied) = dev; test $(cat /home/dev/script) = hi; test $(cat /raw) = raw
        test -e /elsewhere; test -z "$(find / -xdev -name '.ansible*' -o -name 'ansible*' -o -path '/run/rolecast*')"

- id: bytecode-stays-valid
  builds:
    - spec: {roles: [compile]}
      roles:
        compile:
          - shell: |
              set -e; mkdir /m; cd /m; echo 'x = 1' | tee fresh.py > edited.py
              env -i /usr/bin/python3 -c 'import fresh, edited'
        edit: [{shell: echo 'x = 2' > /m/edited.py}]
    - spec: {roles: [compile, edit]}
      inside: |
        cd /m; python3 -B -v -c 'import fresh' 2>&1 | grep 'fresh.*pyc matches'
        python3 -c 'import edited; assert edited.x == 2'

- id: one-playbook-run-twice
  builds:
    - spec:
        playbook: [{file: site.yml, vars: {stage: build}}, {file: site.yml, vars: {stage: release}, tags: late}]
      files: {site.yml: [{hosts: all, gather_facts: false, roles: [early, {role: late, tags: late}]}]}
      roles:
        early: [{shell: "echo early-{{ stage }} >> /out"}]
        late: [{shell: "echo late-{{ stage }} >> /out"}]
      inside: test "$(echo $(cat /out))" = 'early-build late-build late-release'

- id: tags-reach-into-includes
  builds:
    - spec: {roles: [write]}
      roles: {write: [{include_tasks: more.yml, tags: always}]}
      files: {roles/write/tasks/more.yml: [{command: touch /a, tags: a}, {command: touch /b, tags: b}]}
      args: [--tags, a]
      inside: test ! -e /b
    - args: [--tags, "a,b"]
      inside: test -e /b

- id: requirements-from-git-and-tarballs
  slow: true
  both_connections: true
  builds:
    - files:
        ../git/tasks/main.yml: [{copy: {dest: /git, content: one}}]
        ../git/meta/main.yml: {dependencies: []}
        ../tar/packed/tasks/main.yml: [{copy: {dest: /tar, content: one}}]
        ../tar/packed/meta/main.yml: {dependencies: []}
        ../tools/galaxy.yml: {namespace: acme, name: tools, version: 1.0.0, readme: README.md, authors: [acme]}
        ../tools/roles/inner/tasks/main.yml: [{mark: {}}]
        ../tools/plugins/module_utils/words.py: WORD = "one"
        ../tools/plugins/modules/mark.py: |
          from ansible.module_utils.basic import AnsibleModule
          from ansible_collections.acme.tools.plugins.module_utils.words import WORD
          open("/mark", "w").write(WORD)
          AnsibleModule({}).exit_json(changed=True)
      before: |
        cd ../git; git init -q; git add .; git -c user.name=t -c user.email=t@example.invalid commit -qm one
        cd ..; tar -C tar -czf packed.tar.gz packed; ansible-galaxy collection build tools
        cat > "my project/requirements.yml" <<END
        roles: [{name: cloned, src: "git+file://$PWD/git"}, {name: packed, src: $PWD/packed.tar.gz}]
        collections: [{name: ../acme-tools-1.0.0.tar.gz, type: file}]
        END
      spec: {roles: [cloned, packed, acme.tools.inner]}
      inside: test $(cat /git /tar /mark) = oneoneone
    - before: cd ..; sed -i s/one/two/ tools/plugins/module_utils/words.py; ansible-galaxy collection build -f tools
      cached: [cloned, packed]
      inside: test $(cat /mark) = two

- id: mistakes-are-named
  builds:
    - spec: {roles: [write]}
      roles: {write: [{acme.tools.mark: {}}]}
      exit: 2
      says: 'roles/write/tasks/main.yml:1: .*collection acme\.tools.*requirements\.yml'
    - spec: "roles:\n  - write\n  - clang17\n"
      exit: 2
      says: 'rolecast.yaml:3: no role named "clang17"\nhint: did you mean "clang-17"'
    - spec: {roles: [bazel]}
      roles: {bazel: [{command: "true"}, {name: Break, shell: touch /broken; echo why >&2; false}]}
      exit: 3
      says: '\A(?!.*hides the shipped).*"Break" \(roles/bazel/tasks/main.yml:2\).*why.*docker run.*rolecast-failed:'

- id: a-moved-project
  slow: true
  builds:
    - spec: {roles: [read, tell]}
      roles:
        read: [{include_vars: "{{ playbook_dir }}/words.yml"}, {copy: {src: "{{ role_path }}/files/f", dest: /f}}, {include_role: {name: inner}}]
        tell: [{copy: {dest: /where, content: "{{ playbook_dir }}"}}]
        inner: [{ping: {}}]
      files: {words.yml: {word: one}, roles/read/files/f: one}
    - before: mkdir ../deeper; cp -a . ../deeper/moved
      args: [../deeper/moved]
      cached: [read]
      inside: grep '/moved$' /where
    - files: {../deeper/moved/roles/read/files/f: two}
      args: [../deeper/moved]
      inside: test $(cat /f) = two

- id: standalone-roles
  builds:
    - spec: {roles: [first, tool]}
      roles:
        first: [{copy: {dest: /first, content: one}}]
        tool_files: [{shell: "mkdir -p /opt/vendor/tool; ls /first > /opt/vendor/tool/saw || true"}]
        tool: [{shell: cat /first /opt/vendor/tool/saw > /out}]
      files:
        roles/tool/meta/main.yml: {dependencies: [tool_files]}
        roles/tool_files/meta/rolecast.yml: {version: 1, standalone: [/opt/vendor/tool]}
      inside: test $(cat /out) = one
    - roles: {first: [{copy: {dest: /first, content: two}}]}
      cached: [tool_files]
      inside: test $(cat /out) = two
    - roles: {first: [{shell: mkdir -p /opt/vendor/tool; echo three > /first}]}
      built: [tool_files]
      inside: test "$(echo $(cat /out))" = 'three /first'
    - roles: {tool_files: [{command: touch /etc/stray}]}
      exit: 3
      says: wrote outside /opt/vendor/tool.*/etc/stray

- id: python-without-apts-library
  slow: true
  builds:
    - before: |
        c=$(docker create --network=none $BASE sh -c 'python3 -m venv --without-pip /usr/local; dpkg -P python3-apt')
        docker start -a $c; docker commit -c 'CMD ["bash"]' -c 'VOLUME /data' $c $IMAGE-base; docker rm $c
      base: $IMAGE-base
      spec: {roles: [write]}
      roles: {write: [{package: {name: hello}}, {shell: mkdir -p /data; echo kept > /data/file}]}
      inside: hello; test $(cat /data/file) = kept
