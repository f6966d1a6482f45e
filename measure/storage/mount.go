package storage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Mount is a mounted filesystem. It is the zero value where the system does not list them.
type Mount struct {
	Point, Type string
	// Network is set for NFS and SMB, which cache a file's size for up to a minute.
	Network bool
	// Remote is set for any filesystem whose files another machine or program keeps, such as NFS or FUSE.
	Remote bool
}

// MountOf finds the filesystem that holds a location, or would hold it. It follows links, and so
// hangs if a mount on the way does.
func MountOf(location string) Mount {
	if _, found := DriverOf(location); found {
		return Mount{Type: schemeOf(location)}
	}
	return mountAt(realPath(location))
}

// mountAt looks an absolute path up in the mount table. It touches no filesystem, and so cannot hang.
func mountAt(path string) (m Mount) {
	for _, info := range mountTable() {
		// Of two mounts at one point, the later covers the earlier.
		if contains(info.Mountpoint, path) && len(info.Mountpoint) >= len(m.Point) {
			m = Mount{Point: info.Mountpoint, Type: info.FSType}
		}
	}
	m.Network = strings.HasPrefix(m.Type, "nfs") || strings.HasPrefix(m.Type, "smb") || m.Type == "cifs"
	otherRemote := []string{"9p", "afpfs", "afs", "beegfs", "ceph", "gpfs", "lustre", "vboxsf", "virtiofs", "webdav"}
	m.Remote = m.Network || strings.Contains(m.Type, "fuse") || slices.Contains(otherRemote, m.Type)
	return m
}

// KeepsChangeTimes reports whether the mount's inode change times can be compared with this machine's
// clock.
func (m Mount) KeepsChangeTimes() bool {
	return m.Point != "" && !m.Remote && !slices.Contains([]string{"vfat", "exfat", "msdos"}, m.Type)
}

// CheckMounted fails with StatusUnmounted unless something is mounted at a Mount's Point.
func CheckMounted(point string) error {
	point = absolute(point)
	m := mountAt(point)
	if m.Point != "" && m.Point != point {
		return Errorf(StatusUnmounted, "%s is not mounted, and whatever lies there now is not the data; mount it", point)
	}
	return nil
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// realPath resolves the symbolic links in as much of a path as exists, including a link whose target is
// missing.
func realPath(path string) string {
	path = absolute(path)
	var rest string
	for links := 0; path != filepath.Dir(path); {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(resolved, rest)
		}
		if target, err := os.Readlink(path); err == nil && links < maxLinks {
			links++
			if !filepath.IsAbs(target) {
				target = filepath.Join(filepath.Dir(path), target)
			}
			path = target
			continue
		}
		rest = filepath.Join(filepath.Base(path), rest)
		path = filepath.Dir(path)
	}
	return filepath.Join(path, rest)
}
