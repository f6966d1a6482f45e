package scan

// lastClassedByte is the highest byte that can have a class: the AVX-512 kernel looks up every
// higher one as 0x7F.
const lastClassedByte = 0x7E

// The classes, in the order of their fields.
const (
	classBreak = iota
	classDelim
	classQuote
	classAux
)

func (t *classTable) clear() {
	*t = classTable{}
	for class := range t.members {
		for i := range t.members[class] {
			t.members[class][i] = 0x80
		}
	}
}

// add puts b in a class, whose members must differ in their low nibbles.
func (t *classTable) add(class int, b byte) {
	t.spread[b] |= 1 << (16 * class)
	t.low[b] |= 1 << class
	t.high[b] |= 0x10 << class
	t.members[class][b&15] = b
	t.members[class][b&15+16] = b
}

func (t *classTable) setCommon(x *Syntax) {
	t.clear()
	t.add(classBreak, '\n')
	t.add(classBreak, '\r')
	t.add(classAux, '\r')
	for _, space := range []string{" ", "\t"} {
		if x.Delimiter != space {
			t.add(classAux, space[0])
		}
	}
	if x.Delimiter != "" && !x.longDelimiter() {
		t.add(classDelim, x.Delimiter[0])
	}
	if x.Quote != 0 {
		t.add(classQuote, x.Quote)
	}
}

func (t *classTable) setRare(x *Syntax) {
	t.clear()
	if x.Backslash {
		t.add(classBreak, '\\')
	}
	if x.Comment != "" {
		t.add(classDelim, x.Comment[0])
	}
}

// classify fills c for up to a group of bytes, and says whether any is a quote.
func (t *classTable) classify(c *classes, data []byte) bool {
	var quotes uint64
	for i := 0; len(data) > 0; i++ {
		n := min(len(data), blockBytes)
		block := data
		if n < blockBytes {
			var padded [blockBytes]byte
			copy(padded[:], data)
			block = padded[:]
		}
		q0, q1 := t.quarter(block[0:16]), t.quarter(block[16:32])
		q2, q3 := t.quarter(block[32:48]), t.quarter(block[48:64])

		// Transpose four quarters of four classes.
		const even, low = 0x0000FFFF0000FFFF, 0xFFFFFFFF
		even01, odd01 := q0&even|q1&even<<16, q0>>16&even|q1&^even
		even23, odd23 := q2&even|q3&even<<16, q2>>16&even|q3&^even
		valid := through(uint(n - 1))
		c.brk[i], c.quote[i] = (even01&low|even23<<32)&valid, (even01>>32|even23&^low)&valid
		c.delim[i], c.aux[i] = (odd01&low|odd23<<32)&valid, (odd01>>32|odd23&^low)&valid
		quotes |= c.quote[i]
		data = data[n:]
	}
	return quotes != 0
}

// quarter gives the four 16-bit masks of 16 bytes.
func (t *classTable) quarter(data []byte) uint64 {
	b, s := (*[16]byte)(data), &t.spread
	m0 := s[b[0]] + 2*s[b[1]] + 4*(s[b[2]]+2*s[b[3]])
	m1 := s[b[4]] + 2*s[b[5]] + 4*(s[b[6]]+2*s[b[7]])
	m2 := s[b[8]] + 2*s[b[9]] + 4*(s[b[10]]+2*s[b[11]])
	m3 := s[b[12]] + 2*s[b[13]] + 4*(s[b[14]]+2*s[b[15]])
	return m0 | m1<<4 | m2<<8 | m3<<12
}

func (s *Scanner) classifyPass() (anyQuote bool) {
	anyQuote = s.classifyInto(&s.tables.common, func(g *group) *classes { return &g.classes })
	if s.syntax.Backslash || s.syntax.Comment != "" {
		s.classifyInto(&s.tables.rare, func(g *group) *classes { return &g.rare })
	}
	if s.syntax.Backslash {
		s.dropEscapedQuotes()
	}
	if s.syntax.longDelimiter() {
		s.markLongDelimiters()
	}
	return anyQuote
}

func (s *Scanner) classifyInto(t *classTable, in func(*group) *classes) (anyQuote bool) {
	done := 0
	if whole := s.size / groupBytes; whole > 0 && s.kernel.classify != nil {
		anyQuote = s.kernel.classify(in(&s.groups[0]), &s.data[0], whole, t)
		done = whole
	}
	for ; done*groupBytes < s.size; done++ {
		data := s.data[done*groupBytes:][:s.groupSize(done)]
		anyQuote = t.classify(in(&s.groups[done]), data) || anyQuote
	}
	return anyQuote
}
