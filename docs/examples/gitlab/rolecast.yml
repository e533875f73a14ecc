# .gitlab/rolecast.yml
default:
  image: python:3.12-trixie
  services: ["docker:28-dind"]
  before_script:
    - apt-get update && apt-get install --yes --no-install-recommends docker-cli jq
    - pip install --requirement requirements.txt
    - echo "$CI_REGISTRY_PASSWORD" | docker login --username "$CI_REGISTRY_USER" --password-stdin "$CI_REGISTRY"
variables:
  DOCKER_HOST: tcp://docker:2376
  DOCKER_TLS_CERTDIR: /certs
  DOCKER_TLS_VERIFY: "1"
  DOCKER_CERT_PATH: /certs/client
