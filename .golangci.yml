version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errname
    - errorlint
    - exhaustive
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    depguard:
      # Imports run one way: cmd, then sim or live, then agents, protocols and market.
      rules:
        core:
          files: ["**/market/*.go", "**/protocols/*.go", "**/agents/**/*.go", "**/agents/*.go", "!$test"]
          deny:
            - {pkg: github.com/gridmarket-go/gridmarket/sim, desc: the agents know no host}
            - {pkg: github.com/gridmarket-go/gridmarket/live, desc: the agents know no host}
            - {pkg: github.com/gridmarket-go/gridmarket/network$, desc: the agents know no host}
            - {pkg: github.com/gridmarket-go/gridmarket/internal/virtual, desc: the agents know no host}
    exhaustive:
      default-signifies-exhaustive: true
    gocognit:
      min-complexity: 32
    revive:
      rules:
        - {name: exported, arguments: [disable-stuttering-check]}
        - {name: package-comments}
    thelper:
      test: {begin: false}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [gocognit]}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/gridmarket-go]
