# benchgrind's job, for .gitlab-ci.yml to include. It runs in your default image, after your default before_script.
spec:
  inputs:
    repository:
      description: The web address of the repository with benchgrind's releases
    version:
      description: The release to install
    stage:
      default: test
    options:
      description: Options for both "benchgrind gate" and "benchgrind record", such as --suite FILE
      default: ''
    gate-options:
      description: Options for "benchgrind gate" alone, such as --threshold Ir=2%
      default: ''
    fail-on-landed:
      description: Whether a regression that is already on the default branch fails the job
      default: 'false'
---
# Without rules, the job joins the pipelines that you have. A rule for merge requests would start one more pipeline,
# which could satisfy "Pipelines must succeed" while the tests fail in another.
benchgrind:
  stage: $[[ inputs.stage ]]
  variables:
    BENCHGRIND_REPOSITORY: $[[ inputs.repository ]]
    BENCHGRIND_VERSION: $[[ inputs.version ]]
    BENCHGRIND_OPTIONS: $[[ inputs.options ]]
    BENCHGRIND_GATE_OPTIONS: $[[ inputs.gate-options ]]
    BENCHGRIND_FAIL_ON_LANDED: $[[ inputs.fail-on-landed ]]
  cache:
    key: benchgrind-$[[ inputs.version ]]
    paths: [.benchgrind/release]
    when: always
  script:
    - mkdir -p .benchgrind && echo '*' >.benchgrind/.gitignore
    - release=$PWD/.benchgrind/release/$BENCHGRIND_VERSION-$(uname -m)
    - test -d "$release" || curl -fsSL --retry 3 -o .benchgrind/install "$BENCHGRIND_REPOSITORY/releases/download/v$BENCHGRIND_VERSION/install"
    - test -d "$release" || sh .benchgrind/install "$BENCHGRIND_REPOSITORY" "$BENCHGRIND_VERSION" "$release"
    - bash "$release/libexec/benchgrind/ci/gitlab"
  artifacts:
    when: always
    paths: [.benchgrind/reports]
    reports:
      junit: .benchgrind/reports/gate.xml
