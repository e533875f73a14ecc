---
argument_specs:
  main:
    short_description: Install apt packages, and fetch the package lists only if need be
    options:
      rolecast_apt_packages:
        description: Packages, as NAME or NAME=VERSION. What they only recommend is left out.
        type: list
        elements: str
        default: []
      rolecast_apt_repositories:
        description: Repositories to add first. README.md lists the keys of each.
        type: list
        elements: dict
        default: []
      rolecast_apt_slim:
        description: In a container, leave out the documents and translations of the packages that this call adds.
        type: bool
        default: false
