---
argument_specs:
  main:
    short_description: Installs conda packages into a folder of a target that has no conda
    options:
      rolecast_conda_prefix:
        description: The folder, which must be absent, empty or made by this role.
        type: str
        required: true
      rolecast_conda_packages:
        description: Match specs, such as C(python=3.12).
        type: list
        elements: str
        required: true
      rolecast_conda_channels:
        description: Names or URLs of channels, the preferred one first.
        type: list
        elements: str
        default: [conda-forge]
      rolecast_conda_exclude:
        description: Globs of files and folders to leave out, relative to the prefix.
        type: list
        elements: str
        default: []
      rolecast_conda_exclude_packages:
        description: Globs of the names of dependencies that are neither downloaded nor installed.
        type: list
        elements: str
        default: []
      rolecast_conda_exclude_dependencies:
        description: For a glob of packages' names, the globs of those of their dependencies that they do without.
        type: dict
        default: {}
      rolecast_conda_file:
        description: An environment.yml, or pixi's manifest or lock, on the controller and relative to the playbook.
        type: str
        default: ""
      rolecast_conda_environment:
        description: Which of pixi's environments to take.
        type: str
        default: default
      rolecast_conda_optional:
        description: Whether to go on, with nothing installed, if there are no such packages.
        type: bool
        default: false
