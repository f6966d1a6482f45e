package detect

import "bytes"

// signature is the magic number of a format whose bytes are not lines of text.
type signature struct {
	magic, what, remedy string
	offset              int
	// weak marks a magic number that could start a table, as ORC does in ORCID. Binary data must follow it.
	weak bool
}

var signatures = []signature{
	{magic: "\x1f\x9d", what: "compressed with compress", remedy: unpack},
	{magic: "\x89LZO\x00", what: "compressed with lzop", remedy: unpack},
	{magic: "\xff\x06\x00\x00sNaPpY", what: "compressed with Snappy", remedy: unpack},
	{magic: "LZIP\x01", what: "compressed with lzip", remedy: unpack, weak: true},
	{magic: "7z\xbc\xaf\x27\x1c", what: "a 7z archive", remedy: unpack},
	{magic: "Rar!\x1a\x07", what: "a RAR archive", remedy: unpack},

	{magic: "-----BEGIN PGP MESSAGE-----", what: "encrypted with PGP", remedy: decrypt},
	{magic: "-----BEGIN AGE ENCRYPTED FILE-----", what: "encrypted with age", remedy: decrypt},
	{magic: "age-encryption.org/v1\n", what: "encrypted with age", remedy: decrypt},
	{magic: "Salted__", what: "encrypted with OpenSSL", remedy: decrypt},
	{magic: "\x00GITCRYPT\x00", what: "encrypted with git-crypt", remedy: decrypt},
	{magic: "$ANSIBLE_VAULT;", what: "encrypted with Ansible Vault", remedy: decrypt},

	{magic: "\xff\xfe\x00\x00", what: "UTF-32 text", remedy: "set encoding to utf-32"},
	{magic: "\x00\x00\xfe\xff", what: "UTF-32 text", remedy: "set encoding to utf-32"},

	{magic: "PAR1", what: "a Parquet file whose start is damaged", remedy: "fetch it again", weak: true},
	{magic: "ORC", what: "an ORC file", remedy: export, weak: true},
	{magic: "ARROW1\x00\x00", what: "an Arrow or Feather file", remedy: export},
	{magic: "FEA1", what: "a Feather file", remedy: export, weak: true},
	{magic: "SEQ\x06", what: "a Hadoop SequenceFile", remedy: export},
	{magic: "RCF\x01", what: "a Hive RCFile", remedy: export, weak: true},
	{magic: "\x89HDF\r\n\x1a\n", what: "an HDF5 file", remedy: export},
	{magic: "CDF\x01\x00", what: "a NetCDF file", remedy: export},
	{magic: "CDF\x02\x00", what: "a NetCDF file", remedy: export},
	{magic: "\x93NUMPY", what: "a NumPy array", remedy: export},
	{magic: "\x80\x04\x95", what: "a Python pickle", remedy: export},
	{magic: "\x80\x05\x95", what: "a Python pickle", remedy: export},
	{magic: "RDX", what: "an R data file", remedy: export, weak: true},
	{magic: "X\n\x00\x00\x00", what: "an R data file", remedy: export},
	{magic: "MATLAB ", what: "a MATLAB data file", remedy: export, weak: true},
	{magic: "\xc2\xea\x81\x60\xb3\x14\x11\xcf", offset: 12, what: "a SAS data set", remedy: export},
	{magic: "HEADER RECORD*******LIB", what: "a SAS transport file", remedy: export},
	{magic: "$FL", what: "an SPSS data file", remedy: export, weak: true},
	{magic: "<stata_dta>", what: "a Stata data file", remedy: export},

	{magic: "SQLite format 3\x00", what: "a SQLite database", remedy: export},
	{magic: "DUCK", offset: 8, what: "a DuckDB database", remedy: export, weak: true},
	{magic: "\x00\x01\x00\x00Standard ", what: "an Access database", remedy: export},
	{magic: "PGCOPY\n\xff\r\n\x00", what: "PostgreSQL's binary COPY format", remedy: export},
	{magic: "TAPE\x00", what: "a SQL Server backup", remedy: restore},
	{magic: "\x6d\xe2\x99\x81", what: "a mongodump archive", remedy: restore, weak: true},

	{magic: "\xd0\xcf\x11\xe0", what: "an old or password-protected Excel or Office document",
		remedy: "save it as XLSX without a password, or as CSV"},
	{magic: "%PDF-", what: "a PDF document", remedy: export},
	{magic: `{\rtf1`, what: "an RTF document", remedy: "save it as plain text"},
}

func refuseSignature(head []byte) error {
	// An Arrow stream starts with a continuation marker, the length of its schema, and the offset of the schema's root.
	if hasPrefix(head, "\xff\xff\xff\xff") && len(head) > 12 && head[4]%8 == 0 &&
		hasPrefix(head[7:], "\x00\x10\x00\x00\x00") {
		return unsupported("an Arrow stream", export)
	}
	for i := range signatures {
		s := &signatures[i]
		if hasPrefix(head[min(s.offset, len(head)):], s.magic) && (!s.weak || startsBinary(head)) {
			return unsupported(s.what, s.remedy)
		}
	}
	return nil
}

// startsBinary says whether binary data follows a weak signature. A few NULs are enough, though a
// single one may be in a cell.
func startsBinary(head []byte) bool {
	return bytes.Count(head[:min(len(head), probeBytes)], []byte{0}) > 2 || refuseBinary(head) != nil
}
