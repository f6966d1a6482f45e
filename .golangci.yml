version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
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
    # Imports point one way: cmd, then handlers, then web and store, then measure/app, then the rest of measure.
    depguard:
      rules:
        only-cmd-opens-the-store:
          files: ["**/handlers/**", "**/web/**", "**/measure/**", "!$test"]
          deny:
            - pkg: github.com/weighbridge/weighbridge/store
              desc: call a use case of measure/app
        sql-stays-in-the-store:
          # MySQL's driver has no other interface, and that package reads the user's database and never ours.
          files: ["**/handlers/**", "**/web/**", "**/measure/**", "!**/measure/database/mysql/*", "!$test"]
          deny:
            - pkg: database/sql
              desc: SQL belongs in store
        cmd-plugs-in-the-drivers:
          files: ["**/handlers/**", "**/web/**", "**/store/**", "**/measure/app/**", "!$test"]
          deny:
            - pkg: github.com/weighbridge/weighbridge/measure/database/
              desc: take a database.Database
        http-stays-in-handlers:
          files: ["**/web/**", "**/store/**", "**/measure/**", "!$test"]
          deny:
            - pkg: github.com/weighbridge/weighbridge/handlers
              desc: only cmd imports handlers
            - pkg: github.com/labstack/echo
              desc: HTTP belongs in handlers
        pages-stay-in-web:
          files: ["**/store/**", "**/measure/**", "!$test"]
          deny:
            - pkg: github.com/weighbridge/weighbridge/web
              desc: only cmd and handlers render
        the-library-does-not-know-the-server:
          files: ["**/measure/**", "!**/measure/app/**", "!$test"]
          deny:
            - pkg: github.com/weighbridge/weighbridge/measure/app
              desc: app uses the rest of measure, and not the reverse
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
