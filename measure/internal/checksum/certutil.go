package checksum

import (
	"cmp"
	"slices"
	"strings"
)

// certutilRecord reads certutil's two lines: a sentence that names the algorithm and the file and ends in
// a colon, and then the digest. The words and their order depend on the language of Windows.
func certutilRecord(lines []line) (r record, found bool) {
	sentence := strings.TrimSpace(lines[0].text)
	name := strings.TrimRight(sentence, ":： \u00a0")
	if len(lines) < 2 || name == sentence {
		return r, false
	}
	digest := strings.ReplaceAll(lines[1].text, " ", "")
	return record{line: lines[0], digest: digest, name: name, inSentence: true}, isHex(digest)
}

// certutilFooter is 1 if the next line is certutil's closing message. On failure certutil writes two such
// lines, and the second then fails the list.
func certutilFooter(lines []line) (used int) {
	if len(lines) > 0 && strings.HasPrefix(strings.ToLower(lines[0].text), "certutil") && strings.Contains(lines[0].text, "-hashfile") {
		return 1
	}
	return 0
}

// namesInSentence lists each run of words as a possible file name, since a name may have spaces. The
// longest come first, so that "b c.csv" is not taken for "c.csv".
func namesInSentence(sentence string) (names []string) {
	const maxWords = 24
	words := strings.SplitN(sentence, " ", maxWords)
	for from := range words {
		for to := from + 1; to <= len(words); to++ {
			name := strings.Join(words[from:to], " ")
			names = append(names, name)
			bare := strings.Trim(name, "\"'“”„«»()（）")
			if bare != name && bare != "" {
				names = append(names, bare)
			}
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return names
}
