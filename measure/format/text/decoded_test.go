package text

import (
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestQuickUTF16DecodesAsTheLibraryDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for range 2000 {
		text.WriteString(strings.Repeat([]string{"a", "é", "😀", "語"}[r.IntN(4)], r.IntN(1<<r.IntN(10))))
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		utf16 := unicode.UTF16(order, unicode.UseBOM)
		stored, _ := utf16.NewEncoder().String(text.String())
		got, err := quickUTF16{utf16, order == unicode.BigEndian}.NewDecoder().String(stored)
		if err != nil || got != text.String() {
			t.Errorf("got %d bytes of %d, %v", len(got), text.Len(), err)
		}
	}
}
