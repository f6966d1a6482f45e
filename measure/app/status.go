package app

// Status is where a source stands after its last run. It picks the source's badge and its filter.
type Status string

// The statuses, as they appear in [Filter.Status].
const (
	StatusUnweighed Status = "unweighed"
	StatusWaiting   Status = "waiting"
	StatusRunning   Status = "running"
	StatusEstimated Status = "estimated"
	StatusCounted   Status = "counted"
	StatusFailed    Status = "failed"
	StatusStopped   Status = "stopped"
)

// States lists every state of a run, and "" for no run. The store passes them through [StatusOf] to
// write its filters.
var States = []State{"", Queued, Waiting, Running, Done, Failed, Cancelled, Interrupted}

// StatusOf gives the status of a source from the state of its last run, which is "" if it has had none.
func StatusOf(lastRun State, hasCount bool) Status {
	switch lastRun {
	case Queued, Running:
		return StatusRunning
	case Waiting:
		return StatusWaiting
	case Failed:
		return StatusFailed
	case Cancelled, Interrupted:
		return StatusStopped
	case Done:
		if hasCount {
			return StatusCounted
		}
		return StatusEstimated
	default:
		return StatusUnweighed
	}
}
