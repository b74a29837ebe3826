# Add to .gitlab-ci.yml.
.benchgrind:
  image: debian:12
  variables:
    BENCHGRIND_SOURCE: https://example.org/benchgrind-0.1.0.tar.gz # the address of the release that you use
    GIT_DEPTH: 0
    GIT_SUBMODULE_STRATEGY: recursive
  before_script:
    - apt-get update && apt-get install -y ca-certificates curl git
    - cd "$(mktemp -d)"
    - curl -fsSL "$BENCHGRIND_SOURCE" | tar -xz --strip-components 1
    - scripts/install-deps && ./configure && make -j"$(nproc)" install
    - cd "$CI_PROJECT_DIR"

benchgrind gate:
  extends: .benchgrind
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - benchgrind gate -o gate.json -o junit:gate.xml
  artifacts:
    when: always
    paths: [gate.json]
    reports:
      junit: gate.xml

# Optional: it saves later gates from measuring their base, and lets them report drift.
# NOTES_TOKEN is a protected, masked variable that holds an access token with the write_repository scope.
benchgrind record:
  extends: .benchgrind
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - benchgrind record --push --remote "https://oauth2:$NOTES_TOKEN@$CI_SERVER_HOST/$CI_PROJECT_PATH.git"
