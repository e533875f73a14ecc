- id: deleting-what-a-lower-layer-holds
  builds:
    - spec: {roles: [fetch, unlink, tidy]}
      roles:
        fetch: [{shell: mkdir /big && head -c 12000000 /dev/zero > /big/a && ln /big/a /big/b && ln /big/a /c}]
        unlink: [{shell: rm /c && head -c 12000000 /dev/zero > /own && rm /own}]
        tidy: [{file: {path: /big, state: absent}}]
      says: &warning '\A(?:(?!deletes).)*warning: tidy deletes 12.0 MB .*saves nothing'
      outside: |
        rolecast size $IMAGE --json > size.json
        grep -A6 '"name": "/big/[ab]"' size.json | grep '"by": "tidy"'
        grep '"name": "fetch"' size.json
    - cached: [tidy]
      says: *warning
