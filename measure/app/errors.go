package app

import (
	"errors"
	"fmt"
)

// Errors of the use cases. Their texts are shown to the user.
var (
	ErrNotFound     = errors.New("not found")
	ErrNameTaken    = errors.New("another source has that name; choose a different one")
	ErrNoSources    = errors.New("there is no source to report on; add some, or choose others")
	ErrBusy         = errors.New("this source has an active run of another mode; wait for it or cancel it")
	ErrTrialRunning = errors.New("a trial is already running")
	ErrEnded        = errors.New("this run has already ended")
	ErrOutdated     = errors.New("this was changed after you opened the form, so nothing was saved")
	ErrQueueFull    = errors.New("the queue is full")
	ErrStopping     = errors.New("the server is stopping")
	ErrDiskFull     = errors.New("the disk of the server's data folder is full; free some space and try again")
	ErrDiskFault    = errors.New("the disk of the server's data folder cannot be written")
	ErrNotSignedIn  = errors.New("not signed in")
)

// InvalidError is input that its sender can correct. Field names the part that is wrong.
type InvalidError struct {
	Field   string
	Message string
}

func (e *InvalidError) Error() string { return e.Message }

func invalidf(field, format string, args ...any) error {
	return &InvalidError{Field: field, Message: fmt.Sprintf(format, args...)}
}

// UnreadableError says why a source's files could not be read for an inspection.
type UnreadableError struct{ error }

// DatabaseError says why one of the user's databases could not be read.
type DatabaseError struct{ error }

// UnknownGroupError is the name of a group that no source is in.
type UnknownGroupError string

func (e UnknownGroupError) Error() string {
	return fmt.Sprintf("no source is in a group called %q", string(e))
}
