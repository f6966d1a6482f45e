package feed

// HistoryLength is how many earlier deliveries the rules use.
const HistoryLength = 70

// Judge returns the faults of a delivery, at most one of each kind. The earlier ones are oldest first, and only
// the last needs its Layouts.
func (e Expect) Judge(d Delivery, earlier []Delivery) []Fault { return nil } // PENDING(judge)
