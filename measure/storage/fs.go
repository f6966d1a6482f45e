// Package storage turns the locations that users name into files to read. A location is a local path, or a
// URL whose scheme a [Driver] was registered for. [NewRouter] reads them all, and [NewServed] reads only
// below some folders and prefixes.
package storage

import (
	"context"
	"io"
)

// FS finds and opens files. Every error it returns is an *Error or the context's.
type FS interface {
	// List expands a file, a folder or a glob into files, in a stable order. A location that yields no
	// file comes back as one Entry with Err set. After the data files come any manifests and split
	// journals that lie among them, each with its Role.
	List(ctx context.Context, location string) []Entry
	// ListAll is List, and also gives the temporary and companion files in the folders that List searches.
	ListAll(ctx context.Context, location string) []Entry
	// Open opens the Path of an Entry.
	Open(ctx context.Context, path string) (File, error)
	// HasFolder reports whether a folder has a subfolder of some name, even a hidden one. The folder's path is
	// absolute, and ends with a separator.
	HasFolder(ctx context.Context, folder, name string) (bool, error)
}

// Entry is a file that a location names, or the reason why part of the location has none.
type Entry struct {
	Path     string
	Identity Identity
	// ChangedNS is when the file or its name last changed, or 0 if unknown. Unlike the modification time,
	// a copy cannot preserve it.
	ChangedNS int64
	Role      Role
	// FolderVersion is set for a file of a dump that is a folder, and changes when any file of that dump does.
	FolderVersion string
	// Root is the served folder that was put in front of a relative location.
	Root string
	Err  error
}

// Role is the part that a file plays in a delivery: data, a transfer in progress, or a kind of companion.
type Role uint8

// The roles.
const (
	Data Role = iota
	Temporary
	Marker
	Checksums
	Manifest
	Signature
	// Undecided is a file outside the location whose name may be that of a manifest or a checksum list.
	// Only its content can tell.
	Undecided
)

// File is an open regular file. ReadAt may be called from many goroutines.
type File interface {
	io.ReaderAt
	io.Closer
	// Identity describes the file as it was when opened.
	Identity() Identity
	// Verify fails with StatusChanged if the file was written, replaced or removed since.
	Verify() error
}

// RangeFile is a File whose reads are requests to a server, each with its own timeout.
type RangeFile interface {
	File
	// Range starts one request that serves consecutive reads between two offsets. Any other read is
	// served as the File would. The reader is for one goroutine, and lasts until ctx ends or it is closed.
	Range(ctx context.Context, from, to int64) RangeReader
}

// RangeReader reads part of a [RangeFile] in order.
type RangeReader interface {
	io.ReaderAt
	io.Closer
}

// ReadAheadFile is a File that can tell the operating system what will be read next.
type ReadAheadFile interface {
	// AdviseSequential says that the file will be read in order, so that more is read ahead.
	AdviseSequential()
}

// Child is a data file or a subfolder, as the file browser shows it.
type Child struct {
	Name, Path            string
	Folder                bool
	SizeBytes, ModifiedNS int64
}

// Identity tells one version of a file from another. Equal values mean the same content.
type Identity struct {
	SizeBytes  int64 `json:"size_bytes"`
	ModifiedNS int64 `json:"modified_ns"`
	// Node is the same for every path that leads to the same file.
	Node string `json:"node,omitempty"`
	// Version changes with a write even when the writer restores the modification time.
	Version string `json:"version,omitempty"`
}
