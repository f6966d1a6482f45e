// Package trial loads a sample of each table into a PostgreSQL server, to time the load and to find rows that the
// server rejects. It works only in tables of its own, inside transactions that it rolls back.
package trial

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
)

// DefaultTimeLimit is the time limit when [Options] gives none.
const DefaultTimeLimit = 60 * time.Second

// Budget is how much to sample for a trial.
var Budget = target.Budget{TableBytes: 8 << 20, TotalBytes: 64 << 20}

// Database makes connections to the server.
type Database interface {
	Connect(ctx context.Context) (*pgconn.PgConn, error)
}

// Options adjust [Run]. The zero value is ready to use.
type Options struct {
	// Workers is the most connections to measure together. It is [plan.DefaultWorkers] if 0.
	Workers   int
	TimeLimit time.Duration
	// Progress, unless nil, is told in a few words what the trial starts to do.
	Progress func(step string)
}

// Run tries the tables, which [target.Sample] drew with [Budget].
func Run(context.Context, Database, []*target.Table, Options) (*plan.Trial, error) {
	return nil, errors.ErrUnsupported
}
