//go:build !linux

package storage

import "io"

// GrowPipeBuffer does nothing: only Linux lets a reader size a pipe.
func GrowPipeBuffer(io.Reader) {}
