---
rolecast_conda_channels: [conda-forge]
rolecast_conda_exclude: []
rolecast_conda_exclude_packages: []
rolecast_conda_exclude_dependencies: {}
rolecast_conda_file: ""
rolecast_conda_environment: default
rolecast_conda_optional: false
