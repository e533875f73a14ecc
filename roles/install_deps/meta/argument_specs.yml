---
argument_specs:
  main:
    short_description: Install GCC, build tools, Python, and the user's system and pip packages
    options:
      install_deps_source:
        description: Where the compilers, tools and Python come from. C(auto) is C(system) with apt, and else C(conda).
        type: str
        choices: [auto, system, conda]
      install_deps_packages:
        description: Packages for the base's package manager, apt or dnf.
        type: list
        elements: str
      install_deps_apt:
        description: apt packages besides the defaults, as NAME or NAME=VERSION.
        type: list
        elements: str
      install_deps_interactive:
        description: The base's packages for people who work in the image, such as an editor.
        type: list
        elements: str
      install_deps_apt_defaults:
        description: The apt packages of a C++ and Python project.
        type: list
        elements: str
      install_deps_apt_repositories:
        description: More apt repositories, as the role rolecast_apt takes them.
        type: list
        elements: dict
      install_deps_pip:
        description: pip requirements besides the defaults.
        type: list
        elements: str
      install_deps_pip_defaults:
        description: What it takes to build an extension with no network.
        type: list
        elements: str
      install_deps_pip_requirements:
        description: Requirements files on the controller, relative to the playbook.
        type: list
        elements: str
      install_deps_pip_no_deps:
        description: pip requirements that are installed last, without their dependencies.
        type: list
        elements: str
      install_deps_pip_extra_indexes:
        description: URLs of more package indexes. They do not stay in the image.
        type: list
        elements: str
      install_deps_python:
        description: The version of Python. Empty means the base's; any other comes from conda-forge.
        type: str
      install_deps_venv:
        description: The folder of the virtual environment.
        type: str
      install_deps_venv_writable:
        description: Whether every user may install into the virtual environment.
        type: bool
      install_deps_dnf_defaults:
        description: The dnf packages of a C++ and Python project.
        type: list
        elements: str
      install_deps_conda:
        description: Programs from conda-forge besides the defaults, as match specs.
        type: list
        elements: str
      install_deps_conda_defaults:
        description: The build tools of the source conda.
        type: list
        elements: str
      install_deps_gcc:
        description: The version of GCC for the source conda.
        type: str
      install_deps_sysroot:
        description: The version of glibc that GCC from conda-forge builds for.
        type: str
      install_deps_extra_pythons:
        description: More versions of Python, from conda-forge.
        type: list
        elements: str
