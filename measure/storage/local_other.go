//go:build !linux && !darwin

package storage

func (*handle) onLocalDisk() bool { return false }
