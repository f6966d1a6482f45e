package storage

import (
	"errors"
	"fmt"
	"slices"
)

// Status says whether a file could be weighed, and if not, why.
type Status string

// The statuses, as they appear in JSON.
const (
	StatusOK          Status = "ok"
	StatusMissing     Status = "missing"
	StatusUnmounted   Status = "unmounted"
	StatusTimedOut    Status = "timed_out"
	StatusArchived    Status = "archived"
	StatusNoMatch     Status = "no_match"
	StatusUnclearDate Status = "unclear_date"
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

// Error says why a file could not be weighed. Message says what is wrong and what to try. It leaves out
// the path, which the caller puts in front.
type Error struct {
	Status  Status
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an *Error.
func Errorf(status Status, format string, args ...any) error {
	return &Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

// HasStatus reports whether err is an *Error with one of the statuses.
func HasStatus(err error, statuses ...Status) bool {
	named, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(statuses, named.Status)
}
