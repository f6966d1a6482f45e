package storage

import "fmt"

// Status names what became of a file. Anything but StatusOK means that it has no weight.
type Status string

// The statuses, as they appear in JSON.
const (
	StatusOK          Status = "ok"
	StatusMissing     Status = "missing"
	StatusUnmounted   Status = "unmounted"
	StatusTimedOut    Status = "timed_out"
	StatusArchived    Status = "archived"
	StatusNoMatch     Status = "no_match"
	StatusDenied      Status = "denied"
	StatusNotServed   Status = "not_served"
	StatusNotRegular  Status = "not_regular"
	StatusUnreadable  Status = "unreadable"
	StatusChanged     Status = "changed"
	StatusCutOff      Status = "cut_off"
	StatusMalformed   Status = "malformed"
	StatusTooLarge    Status = "too_large"
	StatusUnsupported Status = "unsupported"
)

// Error is a named cause for having no weight. Message says what is wrong and what to try; it
// leaves the path to whoever shows it.
type Error struct {
	Status  Status
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an *Error.
func Errorf(status Status, format string, args ...any) error {
	return &Error{Status: status, Message: fmt.Sprintf(format, args...)}
}
