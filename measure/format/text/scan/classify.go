package scan

// lastClassedByte is the highest byte that a classTable can put in a class, because the AVX-512 kernel looks up every
// higher one as 0x7F. NUL cannot have a class either, since it pads a short group.
const lastClassedByte = 0x7E

// set fills the table from the bytes of each class. Within a class they must differ in their low nibbles, and have at
// most two different high nibbles.
func (t *classTable) set(brk, delim, quote, aux string) {
	*t = classTable{}
	for class, members := range [...]string{brk, delim, quote, aux} {
		for i := range t.members[class] {
			t.members[class][i] = 0x80
		}
		for _, b := range []byte(members) {
			for shift := range t.spread {
				t.spread[shift][b] |= 1 << (16*class + shift)
			}
			t.low[b] |= 1 << class
			t.high[b] |= 0x10 << class
			t.members[class][b&15], t.members[class][b&15+16] = b, b
			bit := byte(1) << class
			if b>>4 != members[0]>>4 {
				bit <<= 4
			}
			t.nibbles[0][b&15] |= bit
			t.nibbles[1][b>>4] |= bit
		}
	}
}

func (t *classTable) setCommon(x *Syntax) {
	var delimiter, quote string
	if !x.longDelimiter() {
		delimiter = x.Delimiter
	}
	if x.Quote != 0 {
		quote = string(rune(x.Quote))
	}
	if x.Braces != "" {
		delimiter, quote = x.Braces[:1]+`"`, x.Braces[1:]+`"`
	}
	aux := "\r \t"
	switch delimiter {
	case " ":
		aux = "\r\t"
	case "\t":
		aux = "\r "
	}
	t.set("\r\n", delimiter, quote, aux)
}

// classify fills c for up to one group of bytes, and says whether any of them is a quote.
func (t *classTable) classify(c *classes, data []byte) bool {
	blocks := min(blocksIn(len(data)), groupBlocks)
	if len(data) < groupBytes {
		var padded [groupBytes]byte
		copy(padded[:], data)
		data = padded[:]
	}
	var quotes uint64
	for i := range blocks {
		b := (*[blockBytes]byte)(data[i*blockBytes:])
		q0 := t.four(b, 0) | t.four(b, 4)<<4 | t.four(b, 8)<<8 | t.four(b, 12)<<12
		q1 := t.four(b, 16) | t.four(b, 20)<<4 | t.four(b, 24)<<8 | t.four(b, 28)<<12
		q2 := t.four(b, 32) | t.four(b, 36)<<4 | t.four(b, 40)<<8 | t.four(b, 44)<<12
		q3 := t.four(b, 48) | t.four(b, 52)<<4 | t.four(b, 56)<<8 | t.four(b, 60)<<12

		// Each quarter of the block has 16 bits of each class; transpose them.
		const even, low = 0x0000FFFF0000FFFF, 0xFFFFFFFF
		even01, odd01 := q0&even|q1&even<<16, q0>>16&even|q1&^even
		even23, odd23 := q2&even|q3&even<<16, q2>>16&even|q3&^even
		c.brk[i], c.quote[i] = even01&low|even23<<32, even01>>32|even23&^low
		c.delim[i], c.aux[i] = odd01&low|odd23<<32, odd01>>32|odd23&^low
		quotes |= c.quote[i]
	}
	return quotes != 0
}

func (t *classTable) four(b *[blockBytes]byte, at int) uint64 {
	return t.spread[0][b[at]] | t.spread[1][b[at+1]] | t.spread[2][b[at+2]] | t.spread[3][b[at+3]]
}

func (s *Scanner) classifyPass() (anyQuote bool) {
	anyQuote = s.classifyInto(&s.tables.common, func(g *group) *classes { return &g.classes })
	s.escapesPass()
	if s.syntax.RowEnd != "" {
		s.demoteLineBreaks()
	}
	if s.syntax.RowEnd != "" || s.syntax.longDelimiter() {
		s.classifySeparators()
	}
	return anyQuote
}

func (s *Scanner) classifyInto(t *classTable, in func(*group) *classes) (anyQuote bool) {
	done := 0
	whole := s.size / groupBytes
	if whole > 0 && s.kernel.classify != nil {
		anyQuote = s.kernel.classify(in(&s.groups[0]), &s.data[0], whole, t)
		done = whole
	}
	for ; done*groupBytes < s.size; done++ {
		data := s.data[done*groupBytes:][:s.groupSize(done)]
		anyQuote = t.classify(in(&s.groups[done]), data) || anyQuote
	}
	return anyQuote
}
