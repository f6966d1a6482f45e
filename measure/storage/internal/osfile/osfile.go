// Package osfile has the system calls behind local files, which differ from one system to the next.
package osfile

import "io/fs"

// AllNames asks [Handle.Names] for every name in a folder.
const AllNames = -1

// Metadata is the result of one stat call.
type Metadata struct {
	// Kind has only the type bits.
	Kind     fs.FileMode
	Identity Identity
	// ChangedNS is the inode change time, or 0 where the system has none that can be trusted.
	ChangedNS int64
}

// Identity has the fields of storage.Identity, and converts to it.
type Identity struct {
	SizeBytes  int64
	ModifiedNS int64
	Node       string
	Version    string
}

// IsLink reports whether the file is a symbolic link.
func (m Metadata) IsLink() bool { return m.Kind&fs.ModeSymlink != 0 }
