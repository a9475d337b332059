# Renders thumbnails and checks goldens, in four shards each, and makes a before-and-after page for a merge request.
image: rust:1
variables:
  GIT_SUBMODULE_STRATEGY: normal

# A branch that has a merge request gets that request's pipeline, and no second one of its own.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - if: $CI_COMMIT_BRANCH

program:
  stage: build
  cache:
    key:
      files: [.gitmodules]
    paths: [tools/polykiln/target]
  script:
    - cargo install --locked --path tools/polykiln --root program
  artifacts:
    paths: [program]

.sharded:
  stage: test
  parallel: 4
  artifacts:
    paths: [shards]

render:
  extends: .sharded
  cache:
    key: polykiln-$CI_NODE_INDEX
    paths: [.polykiln-cache, shards]
  script:
    - program/bin/polykiln run --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "shards/$CI_NODE_INDEX" --prune

thumbnails:
  stage: deploy
  needs: [program, render]
  script:
    - program/bin/polykiln merge --out out --html out/index.html --from shards/*
  artifacts:
    when: always
    paths: [out]

check:
  extends: .sharded
  script:
    - program/bin/polykiln check --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "shards/$CI_NODE_INDEX"

goldens:
  stage: deploy
  needs: [program, check]
  script:
    - program/bin/polykiln merge --out out --html out/report.html --junit out/junit.xml --from shards/*
  artifacts:
    when: always
    paths: [out]
    reports:
      junit: out/junit.xml

before-and-after:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  cache:
    key: polykiln-before
    paths: [.caches, pictures/before]
  script:
    # The runner downloads the LFS files of its own checkout, but not those of this second one.
    - apt-get update && apt-get install --yes git-lfs
    - git fetch --depth 1 origin "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - git worktree add --force --detach .before "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - program/bin/polykiln run .before --out pictures/before --cache-dir .caches/before --prune
    - cp -r pictures/before pictures/after && cp -r .caches/before .polykiln-cache
    - program/bin/polykiln run --out pictures/after --prune
    - program/bin/polykiln diff pictures/before pictures/after --html before-and-after.html || [ $? = 1 ]
  artifacts:
    expose_as: Before and after
    paths: [before-and-after.html]
