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
        protocol:
          files: ["**/protocol/*.go"]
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
        secret:
          files: ["**/internal/secret/*.go"]
          list-mode: lax
          deny: *project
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
        wait:
          files: ["**/internal/wait/*.go"]
          list-mode: lax
          deny: *project
        units:
          files: ["**/internal/units/*.go"]
          list-mode: lax
          deny: *project
        jsonvalue:
          files: ["**/internal/jsonvalue/*.go"]
          list-mode: lax
          deny: *project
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
        strictyaml:
          files: ["**/internal/strictyaml/*.go"]
          list-mode: lax
          deny: *project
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
        disk:
          files: ["**/internal/disk/*.go"]
          list-mode: lax
          deny: *project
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
        placement:
          files: ["**/internal/placement/*.go"]
          list-mode: lax
          deny: *project
        backup:
          files: ["**/internal/backup/*.go"]
          list-mode: lax
          deny: *project
        metrics:
          files: ["**/internal/metrics/*.go"]
          list-mode: lax
          deny: *project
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
        console:
          files: ["**/internal/console/*.go"]
          list-mode: lax
          deny: *project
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
