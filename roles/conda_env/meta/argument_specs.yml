---
argument_specs:
  main:
    short_description: Install libraries, headers and tools from conda-forge, found with no activation
    options:
      conda_env_packages:
        description: Match specs, such as C(xtl) or C(fmt>=11).
        type: list
        elements: str
      conda_env_file:
        description: An environment.yml, or pixi's manifest or lock, on the controller and relative to the playbook.
        type: str
      conda_env_environment:
        description: Which of pixi's environments to take.
        type: str
      conda_env_prefer:
        description: Packages whose commands come before the system's commands of the same names.
        type: list
        elements: str
      conda_env_pip:
        description: Whether the file's pip requirements go into the virtual environment of install_deps.
        type: bool
