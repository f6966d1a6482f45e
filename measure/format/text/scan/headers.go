package scan

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

// This file finds repeated headers. A copy of a header row has its delimiters and line breaks at the same distances
// as the header does; that pattern is the header's outline. Finding the outline in the masks costs an eighth of a
// search of the bytes, and leaves few lines to compare.

// MaxHeaderRows is the most rows of a header whose copies the scanner can find.
const MaxHeaderRows = 8

// headerSearch is the state of the search for copies of one header row.
type headerSearch struct {
	outline
	text string
	// length is the distance from the row's start to where its ending is marked.
	length int
	// delimiters are the distances back from the row's ending to its delimiters.
	delimiters []int
	// rotation picks which delimiters the outline uses. It advances whenever the outline matches a wrong line.
	rotation int
	// letters replaces the outline for the next letterBatches batches.
	letters       *letterFilter
	letterBatches int
	// falseMatches is how many wrong lines the outline has recently matched, beyond toleratedMatches for each batch.
	falseMatches int
}

func (h *headerSearch) reset(x *Syntax, text string) {
	h.text, h.length, h.delimiters, h.rotation = text, len(text)+max(len(x.RowEnd), 1)-1, h.delimiters[:0], 0
	h.letters, h.letterBatches, h.falseMatches = nil, 0, 0
	for at := 0; x.Delimiter != ""; at += len(x.Delimiter) {
		found := strings.Index(text[at:], x.Delimiter)
		if found < 0 {
			break
		}
		at += found
		if h.length-at < blockBytes && !strings.HasSuffix(text[:at], `\`) {
			h.delimiters = append(h.delimiters, h.length-at)
		}
	}
	h.setOutline(x)
}

func (h *headerSearch) setOutline(x *Syntax) {
	// An unused distance stays 0, which is the line ending itself and so matches every line.
	var distances [outlinePoints]int
	for i := 1; i < len(distances) && len(h.delimiters) > 0; i++ {
		distances[i] = h.delimiters[(h.rotation+i)%len(h.delimiters)]
	}
	distances[0] = distances[1]
	marked := h.length + len(x.ByteOrderMark)
	if marked+1 < blockBytes {
		distances[0], distances[1] = h.length+1, marked+1
	}
	for i, distance := range distances {
		for lane := range groupBlocks {
			h.up[i][lane], h.down[i][lane] = uint64(distance), uint64(blockBytes-distance)
		}
	}
}

// outlineEnds returns the line breaks in a block whose lines match an outline.
func (s *Scanner) outlineEnds(o *outline, block uint) uint64 {
	g, i := &s.groups[block/groupBlocks], block%groupBlocks
	if g.brk[i] == 0 {
		return 0
	}
	separators, below := g.brk[i]|g.delim[i], uint64(0)
	if block > 0 {
		g, i := &s.groups[(block-1)/groupBlocks], (block-1)%groupBlocks
		below = g.brk[i] | g.delim[i]
	}
	return g.brk[i] & (o.shift(0, separators, below) | o.shift(1, separators, below)) &
		o.shift(2, separators, below) & o.shift(3, separators, below) & o.shift(4, separators, below)
}

func (o *outline) shift(point int, separators, below uint64) uint64 {
	return separators<<(o.up[point][0]%blockBytes) | below>>1>>((o.down[point][0]-1)%blockBytes)
}

// findRepeatedHeaders adds to the comment lines each line of the batch that equals a header row.
func (s *Scanner) findRepeatedHeaders() {
	x := &s.syntax
	if len(s.headers) == 0 {
		texts := x.UsedHeaderRows()
		s.headers = slices.Grow(s.headers, len(texts))[:len(texts)]
		for i, text := range texts {
			s.headers[i].reset(x, text)
		}
	}
	for i := range s.headers {
		h := &s.headers[i]
		// The outline cannot match a line that crosses an end of the batch, so those lines are compared directly.
		s.addHeaderAt(0, h.text)
		for at := max(0, s.size-h.length-len(x.ByteOrderMark)-1); at < s.size; {
			at = s.nextBreak(at) + 1
			s.addHeaderAt(at, h.text)
		}
		if h.letterBatches > 0 {
			h.letterBatches--
			s.lettersPass(h)
			continue
		}
		before := len(s.commentLines)
		wrong := max(0, s.outlinePass(h)-(len(s.commentLines)-before))
		h.falseMatches = max(0, h.falseMatches+wrong-toleratedMatches)
		if wrong > 0 {
			h.adapt(x)
		}
	}
}

// adapt changes the search after the outline matched wrong lines: to other delimiters or, if that goes on, to letters.
func (h *headerSearch) adapt(x *Syntax) {
	if len(h.delimiters) > outlinePoints-2 {
		h.rotation++
		h.setOutline(x)
	}
	// With escapes or a RowEnd, the masks that the letter filter needs are in use for inner breaks.
	if h.falseMatches < maxFalseMatches || x.Escaped || x.RowEnd != "" {
		return
	}
	if h.letters == nil {
		h.letters = newLetterFilter(h)
	}
	if h.letters != nil {
		h.letterBatches, h.falseMatches = letterFilterBatches, 0
	}
}

// outlinePass compares each line that matches a header row's outline with that row, and returns how many matched the
// outline. The vector kernel only narrows down which blocks to check.
func (s *Scanner) outlinePass(h *headerSearch) (compared int) {
	compare := func(block int) {
		ends := s.outlineEnds(&h.outline, uint(block))
		compared += bits.OnesCount64(ends)
		s.compareLines(h, block, ends)
	}
	var filtered int
	whole := s.size / groupBytes
	if whole > 0 && s.kernel.outline != nil {
		filtered = whole * groupBlocks
		if s.kernel.outline(&s.groups[0], whole, &h.outline) {
			for lane, ends := range h.found {
				for block := lane; block < filtered && ends != 0; block += groupBlocks {
					compare(block)
				}
			}
		}
	}
	for block := filtered; block < blocksIn(s.size); block++ {
		compare(block)
	}
	return compared
}

// compareLines compares with a header row the lines that end at the given line breaks of a block.
func (s *Scanner) compareLines(h *headerSearch, block int, ends uint64) {
	for ; ends != 0; ends &= ends - 1 {
		start := block*blockBytes + bits.TrailingZeros64(ends) - h.length
		if start > 0 && s.data[start]|caseBit == h.text[0]|caseBit {
			s.addHeaderAt(start, h.text)
			s.addHeaderAt(start-len(s.syntax.ByteOrderMark), h.text)
		}
	}
}

func (s *Scanner) addHeaderAt(start int, header string) {
	if start < 0 || start >= s.size || s.data[start]|caseBit != header[0]|caseBit && s.data[start] < utf8.RuneSelf ||
		!s.startsLine(start) {
		return
	}
	rest, isHeader := cutHeader(bytes.TrimPrefix(s.data[start:], []byte(s.syntax.ByteOrderMark)), header)
	if isHeader && s.syntax.startsWithEnding(rest) {
		s.addCommentLine(start, len(s.data)-len(rest), true)
	}
}

// caseBit is the bit in which the upper and lower case of an ASCII letter differ.
const caseBit = 0x20

func cutHeader(p []byte, header string) (rest []byte, found bool) {
	if len(p) < len(header) || !isPrefixFold(p[:len(header)], header) {
		return nil, false
	}
	return p[len(header):], true
}

// isPrefixFold says whether p is a prefix of header, ignoring the case of ASCII letters. Unlike
// bytes.EqualFold, it works in any encoding.
func isPrefixFold(p []byte, header string) bool {
	if len(p) > len(header) {
		return false
	}
	for i, b := range p {
		lower := b | caseBit
		if b != header[i] && (b^caseBit != header[i] || lower < 'a' || lower > 'z') {
			return false
		}
	}
	return true
}
