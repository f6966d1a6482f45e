//go:build !(amd64 || arm64) || noasm

package scan

func vectorKernels() []*kernel { return nil }
