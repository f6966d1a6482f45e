//go:build !linux && !darwin

package input

func (*handle) onLocalDisk() bool { return false }
