package main

import "github.com/weighbridge/weighbridge/measure/target"

// Each model is a value of --target, and a choice on the Plan page.
func init() { //nolint:gochecknoinits // Every command and test must know the same targets.
	for _, model := range []target.Model{} {
		target.Register(model)
	}
}
