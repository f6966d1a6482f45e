package detect

import (
	"bytes"
	"math/bits"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// probeBytes is how much of a file's start is searched for the control bytes of a binary file.
const probeBytes = 512

func errUnwritten() error {
	return storage.Errorf(storage.StatusCutOff,
		"the data gives way to NUL bytes, as an unfinished copy leaves them; wait for the copy to end, or copy the file again")
}

// refuseBinary returns an error that names the cause if the control bytes of head show that the file is not text.
func refuseBinary(head []byte) error {
	probe := bytes.TrimRight(head[:min(len(head), probeBytes)], "\x00")
	controls, nuls := countControls(probe)
	switch {
	case len(probe) == 0 && len(bytes.TrimLeft(head, "\x00")) == 0 && len(head) > 0:
		return errUnwritten()
	case isUTF16(probe, controls, nuls):
		return unsupported("UTF-16 text with no byte-order mark", "set encoding to utf-16le or utf-16be")
	case controls > 2 && controls*32 > len(probe), len(probe) == 0 && len(head) > 0,
		(nuls[0]+nuls[1])*4 > len(probe) && (controls > 0 || !bytes.ContainsAny(head, "\r\n")):
		return unsupported("binary", "if it is text after all, set kind")
	case bytes.IndexByte(head, 0) >= 0 && bytes.Contains(head, make([]byte, scan.HoleBytes)):
		return errUnwritten()
	}
	return nil
}

// countControls counts the control bytes that text does not use, and separately the NULs at even and at odd offsets.
func countControls(probe []byte) (controls int, nuls [2]int) {
	var usedInText uint32 = 1<<0x01 | 0x1f<<'\t' | 0x3f<<ctrlZ
	var seen uint32
	for i, b := range probe {
		switch {
		case b >= ' ':
		case b == 0:
			nuls[i%2]++
		case usedInText>>b&1 == 0:
			controls++
			seen |= 1 << b
		}
	}
	// Text may use a few different control bytes as delimiters and row ends; binary data has many.
	const mostSeparators = 3
	if nuls == [2]int{} && bits.OnesCount32(seen) <= mostSeparators && 2*controls <= len(probe) {
		controls = 0
	}
	return controls, nuls
}

// isUTF16 looks for NULs on one side of each pair of bytes: beside many characters, or beside every LF.
func isUTF16(probe []byte, controls int, nuls [2]int) bool {
	most, fewest := max(nuls[0], nuls[1]), min(nuls[0], nuls[1])
	if most < 2 || fewest*4 > most {
		return false
	}
	besideLF := max(bytes.Count(probe, []byte("\n\x00")), bytes.Count(probe, []byte("\x00\n")))
	return most*5 > len(probe) && most > controls ||
		besideLF > 1 && most > besideLF && besideLF >= bytes.Count(probe, []byte("\n"))-1
}
