//go:build !linux

package input

func openLinkless(root, below string) (*handle, error) { return openDirect(root, below) }
