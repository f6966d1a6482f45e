package main

import (
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/target/mysql"
	"github.com/weighbridge/weighbridge/measure/target/parquet"
	"github.com/weighbridge/weighbridge/measure/target/postgres"
)

// Each model is a value of --target, and a choice on the Plan page.
func init() { //nolint:gochecknoinits // Every command and test must know the same targets.
	for _, model := range []target.Model{postgres.Model, mysql.Model, parquet.Model} {
		target.Register(model)
	}
}
