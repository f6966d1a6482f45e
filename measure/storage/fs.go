// Package storage turns the locations that users name into files to read.
package storage

import (
	"context"
	"io"
)

// FS finds and opens files. Every error it returns is an *Error or the context's.
type FS interface {
	// List expands a file, a folder or a glob into files, in a stable order. It never returns
	// nothing: a location that yields no file comes back as one Entry with Err set. The files are
	// followed by any manifests, and journals of a split, that the search came across. Those have a Role.
	List(ctx context.Context, location string) []Entry
	// ListAll is List with the temporary, marker and checksum files in the folders that List looks in.
	ListAll(ctx context.Context, location string) []Entry
	// Open opens the Path of an Entry.
	Open(ctx context.Context, path string) (File, error)
}

// Entry is a file that a location names, or the reason why part of the location has none.
type Entry struct {
	Path     string
	Identity Identity
	// ChangedNS is when the file or its name last changed, which no copy can carry over; 0 if unknown.
	ChangedNS int64
	Role      Role
	Err       error
}

// Role is what a file is to a delivery.
type Role uint8

// The roles.
const (
	Data Role = iota
	Temporary
	Marker
	Checksums
	Manifest
	Signature
	// Undecided is for a file that the location does not take, and whose name is one that a manifest or
	// a list of checksums may have.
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

// Identity tells one version of a file from another. Equal values mean the same content.
type Identity struct {
	SizeBytes  int64 `json:"size_bytes"`
	ModifiedNS int64 `json:"modified_ns"`
	// Node is the same for every path that leads to the same file.
	Node string `json:"node,omitempty"`
	// Version changes with a write even when the writer restores the modification time.
	Version string `json:"version,omitempty"`
}
