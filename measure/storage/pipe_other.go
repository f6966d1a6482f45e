//go:build !linux

package storage

import "io"

// WidenPipe does nothing: only Linux lets a reader size a pipe.
func WidenPipe(io.Reader) {}
