//go:build !linux

package osfile

// AdviseSequential does nothing outside Linux.
func (*Handle) AdviseSequential() {}
