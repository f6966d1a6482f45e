package scan

import "slices"

// Kernels names the kernels that this CPU can run.
func Kernels() (names []string) {
	for _, k := range supportedKernels() {
		names = append(names, k.name)
	}
	return names
}

// NewOn is New with the kernel of that name.
func NewOn(name string, syntax Syntax) *Scanner {
	s := New(syntax)
	s.kernel = kernelNamed(name)
	return s
}

// NewJSONCounterOn is NewJSONCounter with the kernel of that name.
func NewJSONCounterOn(name, key string) *JSONCounter {
	c := NewJSONCounter(key)
	c.s.kernel = kernelNamed(name)
	return c
}

func kernelNamed(name string) *kernel {
	kernels := supportedKernels()
	return kernels[slices.IndexFunc(kernels, func(k *kernel) bool { return k.name == name })]
}
