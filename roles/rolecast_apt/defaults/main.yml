---
rolecast_apt_packages: []
rolecast_apt_repositories: []
rolecast_apt_slim: false
