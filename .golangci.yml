version: "2"

run:
  tests: true
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/synodsync/synod]
  exclusions:
    paths: ['_gen(_test)?\.go$']

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - intrange
    - makezero
    - nilerr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign

  exclusions:
    paths: ['_gen(_test)?\.go$']
    presets: [std-error-handling]
    rules:
      - path: '_test\.go$'
        linters: [depguard]

  settings:
    errcheck:
      exclude-functions:
        - crypto/rand.Read # never fails
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,*testing.B,testing.TB"}]
        - name: error-naming
        - name: error-return
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: time-equal
        - name: unreachable-code

    # Imports point one way. Each rule denies the whole project to one package,
    # then allows what lies below it.
    depguard:
      rules:
        leaves:
          files:
            - "**/protocol/*.go"
            - "**/internal/backup/*.go"
            - "**/internal/console/*.go"
            - "**/internal/disk/*.go"
            - "**/internal/expect/*.go"
            - "**/internal/jsonvalue/*.go"
            - "**/internal/metrics/*.go"
            - "**/internal/placement/*.go"
            - "**/internal/secret/*.go"
            - "**/internal/strictyaml/*.go"
            - "**/internal/units/*.go"
            - "**/internal/wait/*.go"
          list-mode: lax
          deny: &project
            - pkg: github.com/synodsync/synod/
              desc: imports point one way, as .golangci.yml lists them
        client:
          files: ["**/client/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
        canonical:
          files: ["**/internal/canonical/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
        engine:
          files: ["**/internal/engine/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
        engine-is-pure:
          files: ["**/internal/engine/*.go"]
          list-mode: lax
          deny:
            - {pkg: os, desc: the engine does no I/O}
            - {pkg: net, desc: the engine does no I/O}
            - {pkg: math/rand, desc: randomness comes from the log entry}
            - {pkg: crypto/rand, desc: randomness comes from the log entry}
        schema:
          files: ["**/internal/schema/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/internal/canonical
            - github.com/synodsync/synod/internal/engine
            - github.com/synodsync/synod/internal/jsonvalue
        script:
          files: ["**/internal/script/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/internal/canonical
            - github.com/synodsync/synod/internal/engine
            - github.com/synodsync/synod/internal/jsonvalue
        app:
          files: ["**/internal/app/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/internal/engine
            - github.com/synodsync/synod/internal/game
            - github.com/synodsync/synod/internal/schema
            - github.com/synodsync/synod/internal/script
            - github.com/synodsync/synod/internal/strictyaml
            - github.com/synodsync/synod/internal/units
        game:
          files: ["**/internal/game/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/internal/engine
            - github.com/synodsync/synod/internal/jsonvalue
            - github.com/synodsync/synod/internal/strictyaml
        intake:
          files: ["**/internal/intake/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/internal/canonical
            - github.com/synodsync/synod/internal/engine
        render:
          files: ["**/internal/render/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/internal/engine
        store:
          files: ["**/internal/store/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/internal/engine
            - github.com/synodsync/synod/internal/disk
        query:
          files: ["**/internal/query/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/internal/engine
            - github.com/synodsync/synod/internal/store
            - github.com/synodsync/synod/internal/render
            - github.com/synodsync/synod/internal/app
            - github.com/synodsync/synod/internal/fsm
        fsm:
          files: ["**/internal/fsm/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/internal/engine
            - github.com/synodsync/synod/internal/store
            - github.com/synodsync/synod/internal/app
        raftlog:
          files: ["**/internal/raftlog/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/internal/wait
            - github.com/synodsync/synod/internal/disk
        peer:
          files: ["**/internal/peer/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/internal/wait
            - github.com/synodsync/synod/internal/secret
        shard:
          files: ["**/internal/shard/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/internal/wait
            - github.com/synodsync/synod/internal/fsm
            - github.com/synodsync/synod/internal/store
            - github.com/synodsync/synod/internal/raftlog
            - github.com/synodsync/synod/internal/peer
        cluster:
          files: ["**/internal/cluster/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/internal/wait
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/internal/secret
            - github.com/synodsync/synod/internal/auth
            - github.com/synodsync/synod/internal/engine
            - github.com/synodsync/synod/internal/app
            - github.com/synodsync/synod/internal/render
            - github.com/synodsync/synod/internal/disk
            - github.com/synodsync/synod/internal/store
            - github.com/synodsync/synod/internal/query
            - github.com/synodsync/synod/internal/fsm
            - github.com/synodsync/synod/internal/raftlog
            - github.com/synodsync/synod/internal/peer
            - github.com/synodsync/synod/internal/shard
            - github.com/synodsync/synod/internal/placement
            - github.com/synodsync/synod/internal/backup
            - github.com/synodsync/synod/internal/metrics
        auth:
          files: ["**/internal/auth/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/internal/secret
        openapi:
          files: ["**/internal/openapi/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/internal/strictyaml
        http:
          files: ["**/internal/http/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/internal/wait
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/internal/auth
            - github.com/synodsync/synod/internal/engine
            - github.com/synodsync/synod/internal/intake
            - github.com/synodsync/synod/internal/render
            - github.com/synodsync/synod/internal/query
            - github.com/synodsync/synod/internal/cluster
            - github.com/synodsync/synod/internal/console
            - github.com/synodsync/synod/internal/openapi
        node:
          files: ["**/cmd/node/*.go"]
          list-mode: lax
          deny:
            - {pkg: github.com/synodsync/synod/internal/expect, desc: the binary holds no test code}
            - {pkg: github.com/synodsync/synod/internal/spacetest, desc: the binary holds no test code}
            - {pkg: github.com/synodsync/synod/internal/testcluster, desc: the binary holds no test code}
            - {pkg: github.com/synodsync/synod/jepsen-lite, desc: the binary holds no test code}
        examples:
          files: ["**/examples/go/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/client
        spacetest:
          files: ["**/internal/spacetest/*.go"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/internal/engine
            - github.com/synodsync/synod/internal/intake
            - github.com/synodsync/synod/internal/render
            - github.com/synodsync/synod/internal/app
            - github.com/synodsync/synod/internal/disk
            - github.com/synodsync/synod/internal/store
            - github.com/synodsync/synod/internal/fsm
            - github.com/synodsync/synod/internal/query
        testcluster:
          files: ["**/internal/testcluster/**"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/internal/expect
            - github.com/synodsync/synod/internal/secret
            - github.com/synodsync/synod/internal/auth
            - github.com/synodsync/synod/internal/cluster
            - github.com/synodsync/synod/internal/http
            - github.com/synodsync/synod/internal/testcluster
        jepsen-lite:
          files: ["**/jepsen-lite/**"]
          list-mode: lax
          deny: *project
          allow:
            - github.com/synodsync/synod/protocol
            - github.com/synodsync/synod/client
            - github.com/synodsync/synod/jepsen-lite
            - github.com/synodsync/synod/internal/wait
            - github.com/synodsync/synod/internal/auth
            - github.com/synodsync/synod/internal/cluster
            - github.com/synodsync/synod/internal/testcluster
