//go:build !linux

package storage

func (*handle) advise(_, _ int64, _ bool) {}
