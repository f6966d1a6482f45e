package feed

import "slices"

// Sample is what some records show of a file's layout, and its count does not.
type Sample struct {
	// Keys are those that any of the JSON records has. They are only looked for, and never compared, since many are optional.
	Keys []string `json:"keys,omitempty"`
	// Charset is known only for delimited text with no stated encoding.
	Charset Charset `json:"charset,omitempty"`
}

// Charset is what the bytes of a text show of its encoding.
type Charset int

// The charsets, as they are stored. Files together have the greatest of theirs.
const (
	UnknownCharset Charset = iota
	ASCII
	UTF8
	// EightBit is any text that is not UTF-8, such as Latin-1.
	EightBit
)

// With is the sample of two files together. It has the keys that both have.
func (s Sample) With(other Sample) Sample {
	return Sample{without(s.Keys, without(s.Keys, other.Keys)), max(s.Charset, other.Charset)}
}

func (d Delivery) charset() (charset Charset) {
	for _, l := range d.Layouts {
		charset = max(charset, l.Charset)
	}
	return charset
}

// charsetFault looks past the deliveries of plain ASCII, which fit either encoding. Going back to UTF-8 after a fault is a repair.
func charsetFault(d Delivery, earlier []Delivery) *Fault {
	earlier = lastOf(earlier, LayoutHistory)
	was := UnknownCharset
	for _, e := range earlier {
		if charset := e.charset(); charset > ASCII || was == UnknownCharset {
			was = charset
		}
	}
	isRepair := slices.ContainsFunc(earlier, func(e Delivery) bool { return e.charset() == EightBit && e.has(FormatChanged) })
	switch now := d.charset(); {
	case now == EightBit && (was == ASCII || was == UTF8):
		return &Fault{FormatChanged, "The format has changed: the text is not UTF-8, and may be Latin-1.", "If that is meant, set the source's encoding."}
	case now == UTF8 && was == EightBit && !isRepair:
		return &Fault{Kind: FormatChanged, Message: "The format has changed: the text is now UTF-8, and was not."}
	default:
		return nil
	}
}
