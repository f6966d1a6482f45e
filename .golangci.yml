version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - predeclared
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # For messages to stderr and for buffers, whose Flush reports the error.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        # Readers, whose Close has nothing to lose.
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (*database/sql.Rows).Close
        - (github.com/weighbridge/weighbridge/measure/storage.File).Close
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    rules:
      # avo is made to be dot-imported, so that a generator reads like assembly.
      - linters: [revive]
        text: dot-imports
        source: mmcloughlin/avo

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/weighbridge/weighbridge

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
