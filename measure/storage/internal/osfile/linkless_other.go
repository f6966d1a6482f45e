//go:build !linux

package osfile

// OpenDirectFast is OpenDirect outside Linux.
func OpenDirectFast(root, below string) (*Handle, error) { return OpenDirect(root, below) }
