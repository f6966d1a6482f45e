//go:build !linux

package storage

import "github.com/moby/sys/mountinfo"

func mountTable() []*mountinfo.Info {
	mounts, _ := mountinfo.GetMounts(nil) // An unreadable table counts as empty.
	return mounts
}
