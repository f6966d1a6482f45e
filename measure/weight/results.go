package weight

import "iter"

// Results are the per-file results of a count or, if there is no count, of an estimate.
type Results struct {
	Counted   []FileCount
	Estimated []FileEstimate
}

// Len is the number of files.
func (r Results) Len() int { return len(r.Counted) + len(r.Estimated) }

// All yields each file's outcome and figures. The figures are nil for a file that failed.
func (r Results) All() iter.Seq2[*Outcome, *Figures] {
	return func(yield func(*Outcome, *Figures) bool) {
		for i := range r.Counted {
			if !yield(&r.Counted[i].Outcome, r.Counted[i].Figures()) {
				return
			}
		}
		for i := range r.Estimated {
			if !yield(&r.Estimated[i].Outcome, r.Estimated[i].Figures()) {
				return
			}
		}
	}
}

// Outcomes lists what became of each file.
func (r Results) Outcomes() []Outcome {
	outcomes := make([]Outcome, 0, r.Len())
	for i := range r.Counted {
		outcomes = append(outcomes, r.Counted[i].Outcome)
	}
	for i := range r.Estimated {
		outcomes = append(outcomes, r.Estimated[i].Outcome)
	}
	return outcomes
}

// Tables lists the files that have a weight.
func (r Results) Tables() []Table {
	tables := make([]Table, 0, r.Len())
	for outcome, figures := range r.All() {
		if figures != nil {
			tables = append(tables, NewTable(outcome, figures))
		}
	}
	return tables
}
