package app

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"strconv"
)

// digest hashes lines about files. Digests are stored, so the text of those lines must stay as it is.
// Package fmt would take a tenth as long to write them as the files take to count.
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

// quoted writes as %q does.
func (d *digest) quoted(text string) *digest {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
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
