package columns

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// number is a value that was read with a given decimal mark.
type number struct {
	// whole still has its thousands marks. exponent starts with its letter.
	whole, fraction, exponent string
	// digits counts those of whole.
	digits                       int
	thousands                    string
	negative, unicodeMinus, plus bool
	// plain is set if a database reads the value as it is written.
	plain bool
}

var thousandsMarks = [...]string{",", ".", " ", "'", "\u00a0", "\u202f", "\u2009", "’"}

// read takes a text that is not empty.
func (n *number) read(text string, mark byte) bool {
	*n = number{plain: true}
	switch {
	case text[0] == '-':
		n.negative, text = true, text[1:]
	case text[0] == '+':
		n.plus, n.plain, text = true, false, text[1:]
	case text[0] > '9' && strings.HasPrefix(text, "−"):
		n.negative, n.unicodeMinus, n.plain, text = true, true, false, text[len("−"):]
	}
	n.whole, text = cutDigits(text)
	n.digits = len(n.whole)
	if text == "" {
		return n.digits > 0
	}
	return n.readRest(text, mark)
}

func (n *number) readRest(text string, mark byte) bool {
	if text[0] != mark && n.digits > 0 && n.digits <= 3 && n.whole[0] != '0' {
		text = n.readGroups(text)
	}
	if text != "" && text[0] == mark {
		n.fraction, text = cutDigits(text[1:])
		if n.fraction == "" {
			return false
		}
		n.plain = n.plain && mark == '.'
	}
	if n.digits == 0 && n.fraction == "" {
		return false
	}
	return text == "" || n.readExponent(text)
}

// readGroups takes groups of three digits, or of two and then three as in India, and returns the text after them.
func (n *number) readGroups(text string) string {
	for _, mark := range thousandsMarks {
		rest, group, digits := text, "", 0
		for len(group) != 1 && len(group) <= 3 && strings.HasPrefix(rest, mark) {
			before := len(group)
			group, rest = cutDigits(rest[len(mark):])
			if group == "" || len(group) == 2 && (before == 3 || mark != ",") {
				return text
			}
			digits += len(group)
		}
		if len(group) == 3 {
			n.whole += text[:len(text)-len(rest)]
			n.digits += digits
			n.thousands, n.plain = mark, false
			return rest
		}
	}
	return text
}

// readExponent wants a sign or a fraction, since 12E3 is more often a code.
func (n *number) readExponent(text string) bool {
	if len(text) < 2 || len(text) > 5 || text[0]|0x20 != 'e' || n.fraction == "" && isDigit(text[1]) {
		return false
	}
	const maxPower = 308
	power, err := strconv.Atoi(text[1:])
	n.exponent = text
	return err == nil && power >= -maxPower && power <= maxPower
}

func (n *number) wholeDigits() string {
	if n.thousands == "" {
		return n.whole
	}
	return strings.ReplaceAll(n.whole, n.thousands, "")
}

func (n *number) String() string {
	var sign, point string
	if n.negative {
		sign = "-"
	}
	if n.fraction != "" {
		point = "."
	}
	return sign + n.wholeDigits() + point + n.fraction + n.exponent
}

func (n *number) fitsBigInt() bool {
	const limit = "9223372036854775807"
	switch {
	case n.digits != len(limit):
		return n.digits < len(limit)
	case n.negative:
		return n.wholeDigits() <= "9223372036854775808"
	default:
		return n.wholeDigits() <= limit
	}
}

// numberTally sums up the values that are numbers with one decimal mark.
type numberTally struct {
	values, fractions, exponents int
	// zeroLed, phones and huge count the values that a number would not keep as they are.
	zeroLed, phones, huge int
	minDigits, maxDigits  int
	// atMaxScale is how many values have maxScale decimals.
	maxScale, atMaxScale, maxSignificant int
	thousands                            []string
	unicodeMinus                         bool
	grouped                              int
}

const minPhoneDigits = 7

func (t *numberTally) add(n *number) {
	if t.values == 0 || n.digits < t.minDigits {
		t.minDigits = n.digits
	}
	t.values++
	t.maxDigits = max(t.maxDigits, n.digits)
	if n.digits > 1 && n.whole[0] == '0' {
		t.zeroLed++
	}
	if n.thousands != "" {
		t.grouped++
		if !slices.Contains(t.thousands, n.thousands) {
			t.thousands = append(t.thousands, n.thousands)
		}
	}
	t.unicodeMinus = t.unicodeMinus || n.unicodeMinus
	if n.exponent != "" {
		t.exponents++
	}
	if n.fraction != "" {
		t.addFraction(n)
	} else if n.digits >= minPhoneDigits {
		if n.plus && n.thousands != "," && n.thousands != "." {
			t.phones++
		}
		if !n.fitsBigInt() {
			t.huge++
		}
	}
}

func (t *numberTally) addFraction(n *number) {
	t.fractions++
	scale := len(n.fraction)
	if scale > t.maxScale {
		t.maxScale, t.atMaxScale = scale, 0
	}
	if scale == t.maxScale {
		t.atMaxScale++
	}
	significant := n.digits + scale
	if n.whole == "0" || n.whole == "" {
		significant = len(strings.TrimLeft(n.fraction, "0"))
	}
	t.maxSignificant = max(t.maxSignificant, significant)
}

// code says why the numbers are really codes, or is nil if they are not.
func (t *numberTally) code() *Note {
	const minCodeDigits = 9
	isWhole := t.fractions == 0 && t.exponents == 0
	switch {
	case t.zeroLed > 0:
		return countedNote(LeadingZeros, t.zeroLed, "a number would lose the leading zeros of %s")
	case t.phones > 0 && isWhole:
		return countedNote(DigitCodes, t.phones, "a number would lose the plus of %s, as in a phone number")
	case t.huge > 0 && isWhole || t.exponents == 0 && t.maxDigits+t.maxScale > maxPrecision:
		return countedNote(DigitCodes, max(1, t.huge), "there are too many digits for a number in %s")
	case isWhole && t.grouped > 1 && t.thousands[0] == " " && t.minDigits == t.maxDigits && t.minDigits >= minCodeDigits:
		return countedNote(DigitCodes, t.grouped, "the digits of %s are in groups of one length, as in a phone number")
	}
	return nil
}

const (
	// maxIntegerDigits leaves an integer column room for values twenty times as large.
	maxIntegerDigits = 8
	// A double is printed with up to 17 digits, and a decimal seldom has 15 unless its scale is fixed.
	minDoubleDigits, maxDoubleDigits = 15, 17
	// maxPrecision and maxScale are MySQL's limits.
	maxPrecision, maxScale = 65, 30
	spareDigits            = 4
)

// sqlType leaves room for larger values, and for more decimals where the sample may have missed some.
func (t *numberTally) sqlType(whole bool) ddl.Type {
	isPrintedDouble := t.maxSignificant >= minDoubleDigits && t.maxSignificant <= maxDoubleDigits && t.atMaxScale < t.values
	switch {
	case t.exponents > 0 || isPrintedDouble || t.maxScale > maxScale:
		return ddl.Type{Kind: ddl.Double}
	case t.fractions == 0 && t.maxDigits <= maxIntegerDigits:
		return ddl.Type{Kind: ddl.Integer}
	case t.fractions == 0:
		return ddl.Type{Kind: ddl.BigInt}
	}
	scale := t.maxScale
	if !whole && t.atMaxScale*2 < t.values {
		scale = min(scale+spareDigits, maxScale, maxPrecision-t.maxDigits)
	}
	for _, precision := range []int{18, 38} {
		if t.maxDigits+spareDigits+scale <= precision {
			return ddl.Type{Kind: ddl.Decimal, Length: precision, Scale: scale}
		}
	}
	return ddl.Type{Kind: ddl.Decimal, Length: maxPrecision, Scale: scale}
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return text[:i], text[i:]
}
