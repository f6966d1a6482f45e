//go:build !linux

package input

import "io"

// WidenPipe does nothing: only Linux lets a reader size a pipe.
func WidenPipe(io.Reader) {}
