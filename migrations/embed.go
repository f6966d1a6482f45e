// Package migrations holds the database's schema, as numbered steps. A released step never changes.
package migrations

import "embed"

// FS holds the steps.
//
//go:embed *.sql
var FS embed.FS
