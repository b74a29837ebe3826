# Optional; copy to .github/workflows/benchgrind-comment.yml. It posts the gate's table on the pull request.
# It holds a token that can write, so it never checks out or runs the change: it only renders the saved comparison.
name: benchgrind comment
on:
  workflow_run:
    workflows: [benchgrind]
    types: [completed]
permissions:
  actions: read
  pull-requests: write
env:
  BENCHGRIND_SOURCE: https://example.org/benchgrind-0.1.0.tar.gz # the address of the release that you use

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-24.04
    steps:
      - name: Install benchgrind
        run: |
          cd "$(mktemp -d)"
          curl -fsSL "$BENCHGRIND_SOURCE" | tar -xz --strip-components 1
          sudo scripts/install-deps
          ./configure
          sudo make -j"$(nproc)" install
      - uses: actions/download-artifact@v4
        with:
          name: benchgrind
          path: saved
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - run: benchgrind report saved/gate.json -o comment.md >/dev/null || test -s comment.md
      - name: Post the comment
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          COMMIT: ${{ github.event.workflow_run.head_sha }}
        run: |
          gh api --paginate "repos/$GH_REPO/pulls" --jq '.[] | select(.head.sha == env.COMMIT) | .number' |
            while read -r number; do
              gh pr comment "$number" --body-file comment.md --edit-last --create-if-none
            done
