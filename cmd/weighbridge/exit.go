package main

import (
	"context"
	"errors"
	"fmt"
)

const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitCheckFailed = 3
	exitInterrupted = 130
)

const exitCodesHelp = `Exit codes:
    0  done
    1  something could not be weighed
    2  bad usage
    3  a check failed, or a wait timed out
  130  interrupted`

// usageError is a mistake in the command line.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// checkError means that everything was weighed, but the result is not what the user required.
type checkError struct{ error }

func exitCode(err error) int {
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case errors.As(err, new(usageError)):
		return exitUsage
	case errors.As(err, new(checkError)):
		return exitCheckFailed
	default:
		return exitFailed
	}
}
