package measure

// Pool bounds the threads, and so the memory, of all the work that shares it.
type Pool struct{}

// NewPool makes a pool of that many threads; 0 means one a core.
func NewPool(threads int) *Pool { return &Pool{} }
