# .gitlab-ci.yml
include: .gitlab/rolecast.yml

plan:
  stage: build
  rules: &on-push
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script: [rolecast plan --ci gitlab > jobs.yml]
  artifacts: {paths: [jobs.yml]}

images:
  stage: deploy
  rules: *on-push
  trigger:
    strategy: mirror
    include:
      - local: .gitlab/rolecast.yml
      - local: .gitlab/published.yml
      - {artifact: jobs.yml, job: plan}

update:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - rolecast lock --patch
    - rolecast build --locked --json > built.json
    - |
      for image in $(jq -r '.images[].refs[0]' built.json); do
        docker tag "$image" updated
        docker pull --quiet "$image"
        rolecast diff "$image" updated || test $? = 1
      done
  artifacts: {paths: [rolecast.lock]}
