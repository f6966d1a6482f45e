package scan

const GroupBytes = groupBytes

// Kernels names those that this CPU can run.
func Kernels() (names []string) {
	for _, k := range supportedKernels() {
		names = append(names, k.name)
	}
	return names
}

// NewOn is New with the kernel of that name.
func NewOn(name string, syntax Syntax) *Scanner {
	s := New(syntax)
	for _, k := range supportedKernels() {
		if k.name == name {
			s.kernel = k
		}
	}
	return s
}
