package scan

// A Classifier takes up to ClassifierBytes at a time, and gives their masks in groups of GroupBytes.
const (
	ClassifierBytes = batchBytes
	GroupBytes      = groupBytes
)

// Classifier is the scanner's first pass alone, for formats that have their own rules for rows.
type Classifier struct {
	kernel *kernel
	table  classTable
	groups [batchGroups]group
}

// SetClasses gives the bytes of four classes. They are ASCII and not NUL. Within a class they must differ in their low
// nibbles, and have at most two different high nibbles.
func (c *Classifier) SetClasses(first, second, third, fourth string) {
	c.kernel = chosenKernel()
	c.table.set(first, second, third, fourth)
}

// Classify fills the masks for data.
func (c *Classifier) Classify(data []byte) {
	done := 0
	whole := len(data) / groupBytes
	if whole > 0 && c.kernel.classify != nil {
		c.kernel.classify(&c.groups[0].classes, &data[0], whole, &c.table)
		done = whole
	}
	for ; done*groupBytes < len(data); done++ {
		c.groups[done].classes = classes{}
		c.table.classify(&c.groups[done].classes, data[done*groupBytes:min((done+1)*groupBytes, len(data))])
	}
}

// Group returns the masks of each class for the nth group, with the first byte in the lowest bit.
func (c *Classifier) Group(n int) (first, second, third, fourth *[groupBlocks]uint64) {
	g := &c.groups[n]
	return (*[groupBlocks]uint64)(&g.brk), (*[groupBlocks]uint64)(&g.delim), (*[groupBlocks]uint64)(&g.quote), (*[groupBlocks]uint64)(&g.aux)
}

// PrefixXor sets each bit that has an odd number of bits of m at or below it.
func PrefixXor(m uint64) uint64 { return prefixXor(m) }

// EscapesAmong returns the backslashes that escape the next byte.
func EscapesAmong(backslashes uint64) uint64 { return escapesAmong(backslashes) }
