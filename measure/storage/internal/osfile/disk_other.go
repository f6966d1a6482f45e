//go:build !linux && !darwin

package osfile

// OnLocalDisk is false, since this system gives no cheap way to tell.
func (*Handle) OnLocalDisk() bool { return false }
