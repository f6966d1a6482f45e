package app

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"strconv"
)

// digest hashes lines of text that describe files. Digests are stored, so the text must stay as it is.
// Formatting the lines with package fmt would add a tenth to the time of counting many small files.
type digest struct {
	hash hash.Hash
	line []byte
}

func newDigest() *digest { return &digest{hash: sha256.New()} }

func (d *digest) text(texts ...string) *digest {
	for _, text := range texts {
		d.line = append(d.line, text...)
	}
	return d
}

func (d *digest) number(n int64) *digest {
	d.line = strconv.AppendInt(d.line, n, 10)
	return d
}

// quoted appends text in the form that %q gives.
func (d *digest) quoted(text string) *digest {
	for i := range len(text) {
		c := text[i]
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			d.line = strconv.AppendQuote(d.line, text)
			return d
		}
	}
	return d.text(`"`, text, `"`)
}

func (d *digest) endLine() {
	d.hash.Write(append(d.line, '\n'))
	d.line = d.line[:0]
}

func (d *digest) String() string { return hex.EncodeToString(d.hash.Sum(nil)[:16]) }
