version: "2"

formatters:
  enable: [gofmt, golines]
  settings:
    golines: { max-len: 120, tab-len: 1, reformat-tags: false }

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [depguard, errorlint, misspell, nilerr, unconvert, unparam, wastedassign]
  settings:
    # Imports run one way: front ends -> tools -> sync -> {parsers, db} -> leaves.
    depguard:
      rules:
        leaves:
          files: ["${base-path}/internal/**", "!**/internal/front/**", "!**/internal/kbtest/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb, desc: a leaf imports only other leaves }
          allow:
            - github.com/bunner-kb/bunner-kb/internal/
        db:
          files: ["${base-path}/db/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb, desc: db imports only leaves }
          allow:
            - github.com/bunner-kb/bunner-kb/internal/
        parsers:
          files: ["${base-path}/parsers/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb, desc: parsers know neither the database nor who calls them }
          allow:
            - github.com/bunner-kb/bunner-kb/parsers
            - github.com/bunner-kb/bunner-kb/internal/
        parsers-are-pure:
          files: ["${base-path}/parsers/**", "!**/parsers/plugin/**", "!$test"]
          deny:
            - { pkg: os, desc: only plug-ins touch the disk }
            - { pkg: io/ioutil, desc: only plug-ins touch the disk }
            - { pkg: path/filepath, desc: only plug-ins touch the disk }
            - { pkg: github.com/bunner-kb/bunner-kb/internal/disk, desc: only plug-ins touch the disk }
            - { pkg: github.com/bunner-kb/bunner-kb/internal/workfile, desc: only plug-ins touch the disk }
        sync:
          files: ["${base-path}/sync/**", "!$test"]
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/tools, desc: tools call sync and never the reverse }
            - { pkg: github.com/bunner-kb/bunner-kb/parsers/, desc: sync knows no language }
        sync-stages:
          files: ["${base-path}/sync/internal/**", "!$test"]
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/sync$, desc: a stage does not know the engine }
        tools:
          files: ["${base-path}/tools/**", "!$test"]
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/parsers, desc: tools know no language }
        # A feature may import only the features that are named for it, so they have no cycle.
        tools-call:
          files: ["${base-path}/tools/internal/call/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/tools, desc: see the order of features }
        tools-references:
          files: ["${base-path}/tools/references/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/tools, desc: see the order of features }
          allow:
            - github.com/bunner-kb/bunner-kb/tools/internal/call
        tools-graph:
          files: ["${base-path}/tools/graph/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/tools, desc: see the order of features }
          allow:
            - github.com/bunner-kb/bunner-kb/tools/internal/call
            - github.com/bunner-kb/bunner-kb/tools/references$
        tools-review:
          files: ["${base-path}/tools/review/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/tools, desc: see the order of features }
          allow:
            - github.com/bunner-kb/bunner-kb/tools/internal/call
            - github.com/bunner-kb/bunner-kb/tools/review/internal/
            - github.com/bunner-kb/bunner-kb/tools/graph$
        tools-search:
          files: ["${base-path}/tools/search/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/tools, desc: see the order of features }
          allow:
            - github.com/bunner-kb/bunner-kb/tools/internal/call
            - github.com/bunner-kb/bunner-kb/tools/search/internal/
            - github.com/bunner-kb/bunner-kb/tools/references$
            - github.com/bunner-kb/bunner-kb/tools/review$
        tools-changes:
          files: ["${base-path}/tools/changes/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/tools, desc: see the order of features }
          allow:
            - github.com/bunner-kb/bunner-kb/tools/internal/call
            - github.com/bunner-kb/bunner-kb/tools/references$
            - github.com/bunner-kb/bunner-kb/tools/graph$
        tools-entities:
          files: ["${base-path}/tools/entities/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/tools, desc: see the order of features }
          allow:
            - github.com/bunner-kb/bunner-kb/tools/internal/call
            - github.com/bunner-kb/bunner-kb/tools/references$
            - github.com/bunner-kb/bunner-kb/tools/graph$
            - github.com/bunner-kb/bunner-kb/tools/review$
            - github.com/bunner-kb/bunner-kb/tools/search$
        tools-docs:
          files: ["${base-path}/tools/docs/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/tools, desc: see the order of features }
          allow:
            - github.com/bunner-kb/bunner-kb/tools/internal/call
            - github.com/bunner-kb/bunner-kb/tools/docs/internal/
            - github.com/bunner-kb/bunner-kb/tools/graph$
            - github.com/bunner-kb/bunner-kb/tools/search$
        tools-sql:
          files: ["${base-path}/tools/sql/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/tools, desc: see the order of features }
          allow:
            - github.com/bunner-kb/bunner-kb/tools/internal/call
            - github.com/bunner-kb/bunner-kb/tools/sql/internal/
            - github.com/bunner-kb/bunner-kb/tools/search$
        tools-design:
          files: ["${base-path}/tools/design/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/tools, desc: see the order of features }
          allow:
            - github.com/bunner-kb/bunner-kb/tools/internal/call
            - github.com/bunner-kb/bunner-kb/tools/sql$
        tools-specs:
          files: ["${base-path}/tools/specs/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/tools, desc: see the order of features }
          allow:
            - github.com/bunner-kb/bunner-kb/tools/internal/call
            - github.com/bunner-kb/bunner-kb/tools/references$
            - github.com/bunner-kb/bunner-kb/tools/changes$
            - github.com/bunner-kb/bunner-kb/tools/design$
            - github.com/bunner-kb/bunner-kb/tools/docs$
            - github.com/bunner-kb/bunner-kb/tools/graph$
            - github.com/bunner-kb/bunner-kb/tools/search$
        tools-admin:
          files: ["${base-path}/tools/admin/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/tools, desc: see the order of features }
          allow:
            - github.com/bunner-kb/bunner-kb/tools/internal/call
            - github.com/bunner-kb/bunner-kb/tools/graph$
            - github.com/bunner-kb/bunner-kb/tools/search$
        front-ends:
          files: ["$all", "!${base-path}/main.go", "!**/internal/front/**"]
          deny:
            - { pkg: github.com/bunner-kb/bunner-kb/internal/front, desc: only main imports a front end }
        protocol:
          files: ["$all", "!**/internal/front/mcp/*.go"]
          deny:
            - { pkg: github.com/mark3labs/mcp-go, desc: only internal/front/mcp knows the protocol }
        sql:
          files: ["$all", "!${base-path}/db/*.go", "!**/internal/kbtest/*.go"]
          deny:
            - { pkg: github.com/ncruces/go-sqlite3, desc: all SQL is in db }
        second-opinion:
          files: ["$all", "!$test"]
          deny:
            - { pkg: modernc.org/sqlite, desc: it is the second opinion of tests }
            - { pkg: C$, desc: no cgo }
