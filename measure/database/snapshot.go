package database

import (
	"context"
	"time"
)

// LockTimeout is how long a count waits for a table that another session has locked.
const LockTimeout = 3 * time.Second

// Snapshot is a read-only view of a database at one moment. Ending the context of a call cancels its
// statement on the server.
type Snapshot interface {
	// Tables lists the tables and views. schemas are those that the caller has a use for: in MySQL, where a
	// schema is a database, any but the URL's are listed only if there are several.
	Tables(ctx context.Context, schemas []string) ([]Table, error)
	// EmptySchemas lists the schemas that exist and have no table. MySQL gives none, as the URL chooses its database.
	EmptySchemas(ctx context.Context) ([]string, error)
	// Count counts a table's rows with those of its partitions, and with those of the tables that inherit
	// from it unless only is set. After a [RefusalError], other tables can still be counted.
	Count(ctx context.Context, t Table, only bool) (int64, error)
	Close()
}

// Table is a table as the database's catalog names it.
type Table struct {
	Schema, Name string
	// Visible is set if Name alone means this table.
	Visible bool
	View    bool
	// Parents are the places in the list of the tables that this one inherits from. A partition has none.
	Parents []int
}

func (t Table) String() string { return t.Schema + "." + t.Name }

// RefusalError says why the database gives no count of one table.
type RefusalError string

func (r RefusalError) Error() string { return string(r) }

// The refusals that any kind of server may give.
const (
	ErrLocked   RefusalError = "another session holds a lock on it, as a load that is still running may"
	ErrReplaced RefusalError = "it was emptied or rebuilt during the check; check again"
)
