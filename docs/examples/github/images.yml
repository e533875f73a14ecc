# .github/workflows/images.yml
name: images
on:
  push:
    branches: [main]
  schedule:
    - cron: "17 4 * * 1"
permissions:
  contents: read
concurrency: images-${{ github.event_name }}
env:
  PLATFORMS: linux/amd64,linux/arm64
  ROLECAST_DEBIAN_MIRROR: ${{ vars.DEBIAN_MIRROR }}

jobs:
  plan:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/rolecast
        with: {registry: "${{ vars.REGISTRY }}", user: "${{ vars.REGISTRY_USER }}", password: "${{ secrets.REGISTRY_PASSWORD }}"}
      - id: plan
        run: |
          matrix=$(rolecast plan --ci github --platform "$PLATFORMS")
          echo "matrix=$matrix" >> "$GITHUB_OUTPUT"

  build:
    needs: plan
    if: fromJSON(needs.plan.outputs.matrix).include[0] != null
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    runs-on: ${{ matrix.arch == 'arm64' && 'ubuntu-24.04-arm' || 'ubuntu-24.04' }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/rolecast
        with: {registry: "${{ vars.REGISTRY }}", user: "${{ vars.REGISTRY_USER }}", password: "${{ secrets.REGISTRY_PASSWORD }}"}
      - run: ${{ matrix.command }}

  join:
    needs: [plan, build]
    if: ${{ !cancelled() && !failure() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/rolecast
        with: {registry: "${{ vars.REGISTRY }}", user: "${{ vars.REGISTRY_USER }}", password: "${{ secrets.REGISTRY_PASSWORD }}"}
      - run: rolecast join --platform "$PLATFORMS"

  update:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/rolecast
        with: {registry: "${{ vars.REGISTRY }}", user: "${{ vars.REGISTRY_USER }}", password: "${{ secrets.REGISTRY_PASSWORD }}"}
      - name: Patch the lock, build, and show what changed
        shell: bash
        run: |
          rolecast lock --patch
          rolecast build --locked --json > built.json
          for image in $(jq -r '.images[].refs[0]' built.json); do
            docker tag "$image" updated
            docker pull --quiet "$image"
            printf '### %s\n~~~\n' "$image"
            rolecast diff "$image" updated || test $? = 1
            echo '~~~'
          done | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with: {name: lock, path: rolecast.lock}
