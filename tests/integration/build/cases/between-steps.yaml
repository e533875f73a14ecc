# What a step leaves for the next, cold or cached, and what it must not leave.

- id: hard-link-across-steps
  builds:
  - spec:
      roles: [make, alter]
    roles:
      make:
      - {shell: echo one > /a; ln /a /b}
      alter:
      - {shell: echo two >> /a}
    inside: cmp /a /b
  - roles:
      alter:
      - {shell: echo three >> /a}
    inside: cmp /a /b

- id: rename-a-folder-of-an-earlier-step
  slow: true
  builds:
  - spec:
      roles: [make, alter]
    roles:
      make:
      - {shell: mkdir -p /opt/a/sub; touch /opt/a/sub/f}
      alter:
      - {command: 'python3 -c "import os; os.rename(''/opt/a'', ''/opt/b'')"'}
    inside: test -f /opt/b/sub/f
  - roles:
      alter:
      - {command: 'python3 -c "import os; os.rename(''/opt/a'', ''/opt/c'')"'}
    inside: test -f /opt/c/sub/f

- id: attribute-removed-from-a-folder
  builds:
  - spec:
      roles: [make, alter]
    roles:
      make:
      - {shell: 'mkdir /d; python3 -c "import os; os.setxattr(''/d'', ''user.k'', b''v'')"'}
      alter:
      - {shell: 'python3 -c "import os; os.removexattr(''/d'', ''user.k'')"'}
    inside: python3 -c "import os; assert not os.listxattr('/d')"
  - roles:
      alter:
      - {name: renamed, shell: 'python3 -c "import os; os.removexattr(''/d'', ''user.k'')"'}
    inside: python3 -c "import os; assert not os.listxattr('/d')"

- id: downloaded-debs-serve-the-next-role
  slow: true
  builds:
  - spec:
      roles: [fetch, use]
    roles:
      fetch:
      - {shell: apt-get update -q && apt-get install -y --download-only hello}
      use:
      - {shell: mkdir /debs; cp /var/cache/apt/archives/*.deb /debs}
    inside: ls /debs/hello*
  - roles:
      use:
      - {name: renamed, shell: mkdir /debs; cp /var/cache/apt/archives/*.deb /debs}
    inside: ls /debs/hello*

- id: hosts-entry-serves-the-next-role
  builds:
  - spec:
      roles: [hosts, use]
    roles:
      hosts:
      - {shell: echo 127.0.0.9 mirror.invalid >> /etc/hosts}
      use:
      - {shell: grep -c mirror.invalid /etc/hosts > /out || true}
    inside: test $(cat /out) = 1
  - roles:
      use:
      - {name: renamed, shell: grep -c mirror.invalid /etc/hosts > /out || true}
    cached: [hosts]
    inside: test $(cat /out) = 1

- id: authority-installed-by-a-role
  slow: true
  builds:
  - spec:
      roles: [trust, use]
    before: |
      mkdir -p roles/trust/files; cd roles/trust/files
      openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout corp.key -out corp.crt 2>/dev/null
    files:
      roles/trust/files/serve.py: |
        import http.server, ssl
        s = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
        c = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER); c.load_cert_chain("corp.crt", "corp.key")
        s.socket = c.wrap_socket(s.socket, server_side=True)
        open("port", "w").write(str(s.server_port)); s.serve_forever()
    roles:
      trust:
      - copy: {src: '{{ item }}', dest: /srv/}
        loop: [corp.crt, corp.key, serve.py]
      - {shell: cp /srv/corp.crt /usr/local/share/ca-certificates/ && update-ca-certificates}
      use:
      - shell: |
          cd /srv; python3 serve.py >/dev/null 2>&1 & p=$!; until [ -s /srv/port ]; do sleep 0.2; done
          python3 -c "import urllib.request as u; u.urlopen('https://localhost:$(cat /srv/port)/corp.crt')" && touch /by-python
          /usr/lib/apt/apt-helper download-file https://localhost:$(cat /srv/port)/corp.crt /tmp/by-apt; kill $p
    inside: test -e /by-python; test -s /tmp/by-apt

- id: proxy-password-stays-out-of-the-log
  builds:
  - spec:
      roles: [look]
    roles:
      look:
      - copy: {dest: /out, content: x}
    args: [-vv]
    env: {ftp_proxy: 'http://me:hunter2hunter2@127.0.0.1:9'}
    outside: test -z "$(grep -rl hunter2hunter2 ..)"

- id: secret-in-an-apt-address
  builds:
  - spec:
      secrets:
        token: {env: CASE_TOKEN}
      roles: [use]
    roles:
      use:
      - shell: |
          set -e; t=$(cat /run/secrets/token); mkdir -p /r/$t; cd /r/$t
          printf 'Package: nothing\nVersion: 1\nArchitecture: all\nFilename: x.deb\nSize: 1\n\n' > Packages
          echo "deb [trusted=yes] copy:/r/$t ./" > /etc/apt/sources.list.d/private.list
          apt-get update -q; rm -r /r /etc/apt/sources.list.d/private.list; touch /out
    env: {CASE_TOKEN: hunter2hunter2}
    outside: test -z "$(grep -rl hunter2hunter2 ..)"

- id: make-after-a-patch
  builds:
    - spec: {roles: [build, patch, rebuild]}
      roles:
        build:
          - apt: {name: make, update_cache: true}
          - shell: "mkdir /src; cd /src; echo one > in; printf 'out: in\\n\\tcp in out\\n' > Makefile; make; sleep 1"
        patch: [{copy: {dest: /src/in, content: two}}]
        rebuild: [{command: make -C /src}]
      inside: test $(cat /src/out) = two

- id: shared-memory-serves-the-next-role-and-logs-do-not
  builds:
  - spec: {roles: [leave, use]}
    roles:
      leave: [{shell: "echo one > /dev/shm/f; echo x > /var/log/dpkg.log"}]
      use: [{shell: "cat /dev/shm/f /var/log/dpkg.log > /out || true"}]
    inside: test "$(cat /out)" = one
  - roles:
      leave: [{shell: "echo two > /dev/shm/f"}]
    built: [leave, use]
    inside: test "$(cat /out)" = two

- id: proxy-password-in-a-result-or-a-file
  builds:
  - spec: {roles: [look]}
    roles:
      look: [{command: env, register: seen}]
    args: [-vv]
    env: &proxy {ftp_proxy: "http://me:hunter2hunter2@127.0.0.1:9"}
    outside: test -z "$(grep -rl hunter2hunter2 ..)"
  - roles:
      look: [{shell: "echo $ftp_proxy > /etc/proxy"}]
    env: *proxy
    exit: 3
    says: password or token of the host's proxy.*/etc/proxy
    outside: test -z "$(grep -rl hunter2hunter2 ..)"

- id: broken-pip-configuration
  builds:
  - spec: {roles: [write]}
    roles: {write: [{copy: {dest: /out, content: x}}]}
    files: {pip.conf: "index-url = nowhere"}
    env: {PIP_CONFIG_FILE: pip.conf}
    exit: 2
    says: "pip.conf:1: pip's configuration"
