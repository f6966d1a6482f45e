package postgres

import (
	"encoding/binary"
	"strconv"
	"strings"
)

// anyScale keeps the digits that a number was written with.
const anyScale = 1 << 30

// maxExponent is past what numeric can hold.
const maxExponent = 1 << 18

// appendNumeric writes a header and then the number in base 10,000, without the zeros at either end.
func appendNumeric(out []byte, text string, scale int) ([]byte, bool) {
	text = strings.TrimSpace(text)
	var sign uint16
	if strings.HasPrefix(text, "-") {
		sign = 0x2000
	}
	text = strings.TrimLeft(text, "+-")
	var buffer [40]byte
	digits, point, ok := decimalDigits(buffer[:1], text)
	if !ok {
		isSpecial := strings.EqualFold(text, "nan") || strings.EqualFold(text, "infinity") || strings.EqualFold(text, "inf")
		return append(out, 0, 0xc0), isSpecial
	}
	if scale == anyScale {
		scale = len(digits) - point
	}
	digits = round(digits, point+scale)
	first, last := 0, len(digits)-1
	for first <= last && digits[first] == 0 {
		first++
	}
	for first <= last && digits[last] == 0 {
		last--
	}
	var weight int
	if first <= last {
		weight = (point - 1 - first) >> 2
	}
	out = binary.LittleEndian.AppendUint16(out, 0x8000|sign|uint16(max(0, scale)&63)<<7|uint16(weight&127))
	if scale > 63 || weight > 63 || weight < -64 {
		out = binary.LittleEndian.AppendUint16(out, uint16(weight))
	}
	for from := point - 4*(weight+1); first <= last && from <= last; from += 4 {
		var group uint16
		for at := from; at < from+4; at++ {
			group *= 10
			if at >= first && at <= last {
				group += uint16(digits[at])
			}
		}
		out = binary.LittleEndian.AppendUint16(out, group)
	}
	return out, true
}

// decimalDigits appends the digits' values to a leading zero, and says how many lie before the point.
func decimalDigits(zero []byte, text string) (digits []byte, point int, ok bool) {
	digits, point = zero, -1
	var exponent int
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c >= '0' && c <= '9':
			digits = append(digits, c-'0')
		case c == '.' && point < 0:
			point = len(digits)
		case c == 'e' || c == 'E':
			var err error
			exponent, err = strconv.Atoi(text[i+1:])
			if err != nil || exponent > maxExponent || exponent < -maxExponent {
				return nil, 0, false
			}
			i = len(text)
		default:
			return nil, 0, false
		}
	}
	if point < 0 {
		point = len(digits)
	}
	return digits, point + exponent, len(digits) > 1
}

// round keeps that many digits. The first is a zero, which takes the last carry.
func round(digits []byte, keep int) []byte {
	if keep >= len(digits) {
		return digits
	}
	if keep <= 0 {
		return nil
	}
	carries := digits[keep] >= 5
	for at := keep - 1; carries; at-- {
		digits[at] = (digits[at] + 1) % 10
		carries = digits[at] == 0
	}
	return digits[:keep]
}
