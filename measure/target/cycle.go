package target

// IsCycle reports whether each of a column's values is always followed by the same other one, as the sensors are
// in a table with a row for each sensor and minute.
func (t *Table) IsCycle(column int) bool {
	// One pair in a hundred may break the rule.
	const minKept, keptPerBroken = 50, 99
	successors := map[string]string{}
	var kept, broken int
	for i := 1; i < len(t.Rows) && broken*keptPerBroken <= len(t.Rows); i++ {
		if t.Rows[i].Record.StartsRun {
			continue
		}
		before, value := t.Rows[i-1].Values[column].Text, t.Rows[i].Values[column].Text
		successor, isKnown := successors[before]
		switch {
		case isKnown && successor == value && value != before:
			kept++
		case isKnown:
			broken++
		}
		successors[before] = value
	}
	return kept >= max(minKept, broken*keptPerBroken)
}
