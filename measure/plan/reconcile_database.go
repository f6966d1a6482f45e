package plan

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weighbridge/weighbridge/measure/database"
)

// CheckedDatabase says where and when the counts of a [Reconciliation] were taken.
type CheckedDatabase struct {
	// Name is the one that a server knows the database by.
	Name string `json:"name,omitempty"`
	// URL has no password.
	URL string    `json:"url"`
	At  time.Time `json:"at"`
	// Notes name each table that was found under another name, or in a schema that the plan does not give.
	Notes []string `json:"notes,omitempty"`
}

// ReconcileDatabase is [Plan.ReconcileExcept] with counts from one snapshot of a database. It counts only
// the tables that it can compare with their files, so it finds none that are extra.
func (p *Plan) ReconcileDatabase(ctx context.Context, db database.Database, outdated map[string]bool) (*Reconciliation, error) {
	snapshot, err := db.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	r := newReconciliation()
	r.Database = &CheckedDatabase{URL: db.String(), At: time.Now().UTC().Truncate(time.Second)}
	tables, err := snapshot.Tables(ctx, p.schemas())
	if err != nil {
		return nil, fmt.Errorf("list the tables of %s: %w", db, err)
	}
	emptySchemas, err := snapshot.EmptySchemas(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the schemas of %s: %w", db, err)
	}
	names := make([]TableCount, len(tables))
	for i, table := range tables {
		names[i].Table = table.String()
	}
	p = p.namedAsIn(names)
	for i, found := range p.findTables(tables, emptySchemas) {
		t := p.Tables[i]
		switch {
		case len(t.Files) == 0:
		case t.whyUncounted(outdated) != "" || found.isMissing():
			r.compare(t, nil, outdated)
		case found.problem != "":
			r.cannotCheck(t.Name, found.problem)
		default:
			if err := r.count(ctx, snapshot, t, found); err != nil {
				return nil, fmt.Errorf("count %s in %s: %w", found.table, db, err)
			}
		}
	}
	r.finish(p)
	return r, nil
}

func (r *Reconciliation) count(ctx context.Context, snapshot database.Snapshot, t Table, found foundTable) error {
	records, err := snapshot.Count(ctx, *found.table, found.only)
	if refusal, ok := errors.AsType[database.RefusalError](err); ok {
		r.cannotCheck(t.Name, refusal.Error())
		return nil
	} else if err != nil {
		return err
	}
	if found.isUnexpected {
		r.Database.Notes = append(r.Database.Notes, fmt.Sprintf("%s was compared with %s", t.Name, found.table))
	}
	r.compare(t, []TableCount{{t.Name, records}}, nil)
	return nil
}

// MissingReason says what it means that a table is one of the Missing.
func (r *Reconciliation) MissingReason() string {
	if r.Database == nil {
		return "missing from the counts"
	}
	return "missing: this user sees no such table"
}
