# .github/actions/rolecast/action.yml
name: rolecast
description: Installs rolecast and logs in to the registry
inputs:
  registry: {description: Its host, required: true}
  user: {description: Who may push, required: true}
  password: {description: Their password, required: true}
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with: {python-version: "3.12"}
    - run: pip install --requirement requirements.txt
      shell: bash
    - uses: docker/login-action@v4
      with:
        registry: ${{ inputs.registry }}
        username: ${{ inputs.user }}
        password: ${{ inputs.password }}
