package target

import (
	"fmt"
	"slices"
	"strings"
)

var models []Model

// Register adds a target. Call it before any is looked up.
func Register(m Model) { models = append(models, m) }

// Models lists the targets in the order in which they were registered.
func Models() []Model { return slices.Clone(models) }

// Lookup finds a target by its name or its title, in any letter case.
func Lookup(name string) (Model, error) {
	var names []string
	for _, m := range models {
		if strings.EqualFold(name, m.Name) || strings.EqualFold(name, m.Title) {
			return m, nil
		}
		names = append(names, m.Name)
	}
	return Model{}, fmt.Errorf("%q is not one of the targets, which are %s", name, strings.Join(names, ", "))
}
