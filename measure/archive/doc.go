// Package archive reads compressed streams and archives, without writing anything to disk.
//
// [Sniff] tells the packing from a file's first bytes. For a compressed stream, [NewDecoder] then decompresses it
// within a shared memory [Budget], and refuses a decompression bomb early (expansion.go). For an archive, [TarMembers]
// or [ZipMembers] lists its entries, after [OpenSplitZip] has joined any parts, and a [Tree] works out which files
// extracting them would give.
//
// Every error is either that of the underlying reader, or a *storage.Error that names the cause.
package archive
