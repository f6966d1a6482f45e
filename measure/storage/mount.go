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
	// Remote is set for those and for any other whose files another machine or program keeps.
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

// mountAt goes by the table of mounts alone, and touches none of them.
func mountAt(path string) (m Mount) {
	for _, info := range mountTable() {
		// Of two at one point, the later covers the earlier.
		if _, inside := relative(info.Mountpoint, path); inside && len(info.Mountpoint) >= len(m.Point) {
			m = Mount{Point: info.Mountpoint, Type: info.FSType}
		}
	}
	m.Network = strings.HasPrefix(m.Type, "nfs") || strings.HasPrefix(m.Type, "smb") || m.Type == "cifs"
	m.Remote = m.Network || strings.Contains(m.Type, "fuse") ||
		slices.Contains([]string{"9p", "afpfs", "afs", "beegfs", "ceph", "gpfs", "lustre", "vboxsf", "virtiofs", "webdav"}, m.Type)
	return m
}

// KeepsChangeTimes says whether the inode change times there can be set beside this machine's clock.
func (m Mount) KeepsChangeTimes() bool {
	return m.Point != "" && !m.Remote && !slices.Contains([]string{"vfat", "exfat", "msdos"}, m.Type)
}

// CheckMounted fails with StatusUnmounted unless something is mounted at a Mount's Point.
func CheckMounted(point string) error {
	point = absolute(point)
	if m := mountAt(point); m.Point != "" && m.Point != point {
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

// realPath resolves the links in as much of a path as exists, and in a last one that leads nowhere.
func realPath(path string) string {
	path, rest := absolute(path), ""
	for links := 0; path != filepath.Dir(path); {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(resolved, rest)
		}
		if target, err := os.Readlink(path); err == nil && links < maxLinks {
			if links++; !filepath.IsAbs(target) {
				target = filepath.Join(filepath.Dir(path), target)
			}
			path = target
			continue
		}
		path, rest = filepath.Dir(path), filepath.Join(filepath.Base(path), rest)
	}
	return filepath.Join(path, rest)
}
