# .gitlab/published.yml. A child pipeline needs a job even when the plan has none.
published:
  stage: deploy
  script: [echo "Every variant is published."]
