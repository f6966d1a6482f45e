//go:build !linux

package osfile

// Advise does nothing outside Linux.
func (*Handle) Advise(_, _ int64, _ bool) {}
