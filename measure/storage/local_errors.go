package storage

import (
	"errors"
	"io/fs"
	"syscall"
)

// classify turns an error of the operating system into an *Error.
func classify(err error) error {
	switch {
	case errors.As(err, new(*Error)):
		return err
	case isMissing(err):
		return Errorf(StatusMissing, "does not exist; check the path")
	case errors.Is(err, fs.ErrPermission):
		return Errorf(StatusDenied, "permission denied; this user may not read it")
	case errors.Is(err, syscall.ELOOP):
		return Errorf(StatusUnreadable, "is a loop of symbolic links")
	default:
		return Errorf(StatusUnreadable, "could not be read: %v", withoutPath(err))
	}
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// withoutPath drops the path from an error of the operating system, since the caller puts it in front.
func withoutPath(err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		return inPath.Err
	}
	return err
}

func notRegular(kind fs.FileMode) error {
	switch {
	case kind.IsDir():
		return Errorf(StatusNotRegular, "is a folder, not a file")
	case kind&fs.ModeNamedPipe != 0:
		return Errorf(StatusNotRegular, "is a pipe, not a file; send it to standard input and name - as the path")
	case kind&fs.ModeSocket != 0:
		return Errorf(StatusNotRegular, "is a socket, not a file")
	case kind&fs.ModeDevice != 0:
		return Errorf(StatusNotRegular, "is a device, not a file")
	default:
		return Errorf(StatusNotRegular, "is not a regular file")
	}
}
