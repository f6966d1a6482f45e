package scan

func vectorKernels() []*kernel { return nil }
