package main

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/trial"
)

// namedDatabases reads the values of --database. It does not connect, so a database that is down does not stop the server.
func namedDatabases(values []string) (databases []app.Database, err error) {
	isName := regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]{0,39}$`).MatchString
	for _, value := range values {
		name, url, ok := strings.Cut(value, "=")
		if !ok || !isName(name) {
			return nil, usageErrorf("--database takes NAME=URL, as in staging=postgres://loader@db.example/shop; " +
				"a name has up to 40 letters, digits, dots, dashes and underscores")
		}
		if slices.ContainsFunc(databases, func(db app.Database) bool { return strings.EqualFold(db.Name, name) }) {
			return nil, usageErrorf("--database %s: two databases have that name", name)
		}
		db, err := openUserDatabase(url)
		if err != nil {
			return nil, usageErrorf("--database %s: %w", name, err)
		}
		databases = append(databases, app.Database{Name: name, Database: db})
	}
	return databases, nil
}

func runTrial(ctx context.Context, order app.TrialOrder) (*plan.Trial, error) {
	opts := trial.Options{Workers: order.Workers, Files: order.Files, Progress: order.Progress}
	return trial.Run(ctx, order.Database.(trial.Database), order.Tables, opts)
}
