package archive

import "bytes"

const (
	tarMagic   = "ustar"
	tarMagicAt = 257
)

// HasTarMagic says that a header is of a tar whose other headers [FindTarHeader] can find. The oldest tars have no magic.
func HasTarMagic(header []byte) bool {
	return len(header) > tarMagicAt && bytes.HasPrefix(header[tarMagicAt:], []byte(tarMagic))
}

// FindTarHeader returns where the first whole header starts in some bytes from the middle of a tar, or else their length.
func FindTarHeader(data []byte) int {
	for start := 0; start+tarBlockBytes <= len(data); start++ {
		found := bytes.Index(data[start+tarMagicAt:], []byte(tarMagic))
		if found < 0 {
			break
		}
		start += found
		if isTar(data[start:]) {
			return start
		}
	}
	return len(data)
}

// TrimTarHeaders takes bytes of a tar that have no whole header, and returns those that are text of one member.
// Text has no NULs, while padding and headers are full of them.
func TrimTarHeaders(data []byte) []byte {
	data = bytes.TrimRight(data, "\x00")
	// At the end may be padding and then most of a header, and at the start the rest of a header.
	last := max(len(data)-2*tarBlockBytes, min(len(data), tarBlockBytes))
	if at := bytes.IndexByte(data[last:], 0); at >= 0 {
		data = data[:last+at]
	}
	return data[bytes.LastIndexByte(data[:min(len(data), tarBlockBytes)], 0)+1:]
}
