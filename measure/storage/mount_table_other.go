//go:build !linux

package storage

import "github.com/moby/sys/mountinfo"

func mountTable() []*mountinfo.Info {
	mounts, _ := mountinfo.GetMounts(nil) // With an error there are none.
	return mounts
}
