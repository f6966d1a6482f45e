//go:build !linux

package input

func (*handle) advise(_, _ int64, _ bool) {}
