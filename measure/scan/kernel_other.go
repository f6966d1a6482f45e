//go:build !amd64 || noasm

package scan

func vectorKernels() []*kernel { return nil }
