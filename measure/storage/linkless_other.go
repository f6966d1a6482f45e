//go:build !linux

package storage

func openLinkless(root, below string) (*handle, error) { return openDirect(root, below) }
