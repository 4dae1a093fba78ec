name: Leaderboard

on:
  schedule:
    - cron: "17 3 * * 1,4" # GitHub drops a cache that has lain unused for a week.
  workflow_dispatch:
    inputs:
      accept:
        description: Skip the comparison, and make this run the new baseline
        type: boolean
        default: false

permissions:
  contents: read

concurrency:
  group: leaderboard

jobs:
  rank:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    env:
      DEPBENCH_STORE: kept/store
      DEPBENCH_CACHE: kept/tables
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - run: pip install . -r entries/requirements.txt

      # A cache cannot be overwritten, so each run saves its own and restores the latest.
      - uses: actions/cache/restore@v4
        with:
          path: kept
          key: leaderboard-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: leaderboard-

      - name: Run what is missing, and compare with the baselines
        timeout-minutes: 160
        env:
          ACCEPT: ${{ inputs.accept }}
        run: |
          mkdir -p kept/baseline
          shopt -s nullglob
          status=0
          for suite in independence order; do
            baseline="kept/baseline/$suite.json"
            options=()
            for entry in "entries/$suite"/*.py; do
              options+=(-d "$entry:$(basename "$entry" .py)")
            done
            if [[ $ACCEPT != true && -f $baseline ]]; then
              options+=(--baseline "$baseline")
            elif [[ $ACCEPT != true ]]; then
              absent="$suite has no baseline, so no regression can be found. Run this workflow with accept."
              echo "::warning title=No baseline::$absent"
              printf '**%s**\n\n' "$absent" >> "$GITHUB_STEP_SUMMARY"
            fi
            if depbench leaderboard "$suite" -o "site/$suite.html" "${options[@]}"; then
              # Were it replaced at each pass, losses too small to show in one would add up unseen.
              if [[ $ACCEPT == true ]]; then cp "site/$suite.json" "$baseline"; fi
            else
              status=$?
            fi
            if [[ -f site/$suite.md ]]; then cat "site/$suite.md" >> "$GITHUB_STEP_SUMMARY"; fi
          done
          exit "$status"

      # Also after a regression or a timeout, so that the next run resumes.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: kept
          key: leaderboard-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Link to both pages
        run: |
          cat > site/index.html <<'HTML'
          <!doctype html><html lang="en"><title>depbench leaderboards</title>
          <meta name="viewport" content="width=device-width, initial-scale=1">
          <body style="font: 1.1rem/1.8 system-ui; margin: 3rem auto; width: min(36rem, 90%)">
          <h1>depbench leaderboards</h1>
          <p><a href="independence.html">Tests of independence</a>
          <p><a href="order.html">Counting correlated components</a>
          HTML
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  publish:
    needs: rank
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
