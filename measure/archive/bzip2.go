package archive

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"math/bits"
)

const (
	// bzip2BlockBytes is about the memory that decoding one block takes. A stream reserves it once; further blocks are
	// decoded only by idle threads, whose number bounds their memory.
	bzip2BlockBytes = 6 << 20
	blocksAhead     = 4
	// eagerBytes is how much of a block's output is decoded in advance. Only a block with long runs
	// of one byte has more.
	eagerBytes = 1 << 20
	// maxJoins is how often a block's magic number may occur by chance inside one block.
	maxJoins = 4
)

// bzip2Reader gives each block to the standard decoder as a stream of its own, so that several can
// be decoded at once.
type bzip2Reader struct {
	cutter bzip2Cutter
	tryGo  TryGoFunc
	ahead  []*bzip2Block
	// cutErr is the error, or io.EOF, that follows the blocks ahead.
	cutErr error

	current *bzip2Block
	// checksum combines the checksums of the stream's blocks so far.
	checksum uint32
	// passedBits counts the compressed bits before the current block.
	passedBits int64
}

type bzip2Block struct {
	bitString
	// done is closed once the block is decoded, and is nil until some thread starts to decode it.
	done  chan struct{}
	eager *bytes.Reader
	rest  io.Reader
	err   error
}

func newBzip2Reader(r *bufio.Reader, tryGo TryGoFunc) *bzip2Reader {
	return &bzip2Reader{cutter: bzip2Cutter{reader: r}, tryGo: tryGo}
}

func (r *bzip2Reader) Read(p []byte) (int, error) {
	for {
		b := r.current
		if b != nil {
			if b.eager.Len() > 0 {
				return b.eager.Read(p)
			}
			n, err := b.rest.Read(p)
			if !errors.Is(err, io.EOF) {
				return n, err
			}
			if n > 0 {
				return n, nil
			}
			r.passedBits += int64(b.bits())
			r.current = nil
		}
		if err := r.advance(); err != nil {
			return 0, err
		}
	}
}

func (r *bzip2Reader) consumed() int64 {
	passed := r.passedBits
	b := r.current
	if b != nil && b.eager.Size() > 0 {
		passed += int64(b.bits()) * (b.eager.Size() - int64(b.eager.Len())) / b.eager.Size()
	}
	return passed / 8
}

// advance moves to the next block, or past the end of a stream.
func (r *bzip2Reader) advance() error {
	b := r.next()
	if b == nil {
		return r.cutErr
	}
	if b.magic() == endMagic {
		return r.endStream(b)
	}
	r.await(b)

	// A magic number can occur by chance inside a block and cut it in two. Join the pieces until they decode.
	for joins, cause := 0, b.err; b.err != nil; joins++ {
		following := r.next()
		switch {
		case following == nil && !errors.Is(r.cutErr, io.EOF):
			return r.cutErr
		case following == nil, joins == maxJoins:
			return cause
		}
		b = &bzip2Block{bitString: b.join(following.bitString)}
		b.decode()
	}
	r.current = b
	r.checksum = bits.RotateLeft32(r.checksum, 1) ^ b.checksum()
	return nil
}

func (r *bzip2Reader) endStream(trailer *bzip2Block) error {
	if trailer.bits() < magicBits+checksumBits {
		return io.ErrUnexpectedEOF
	}
	if trailer.checksum() != r.checksum {
		return bzip2.StructuralError("file checksum mismatch")
	}
	r.checksum = 0
	r.passedBits += int64(trailer.bits())

	rest := trailer.bytesAfter(magicBits + checksumBits)
	last := len(r.ahead) == 0 && r.cutErr != nil
	header := bytes.HasPrefix(rest, []byte("BZh"))
	switch {
	case last && len(rest) == 0, !last && header && len(rest) == len("BZh9"):
		return nil
	case last && header:
		return io.ErrUnexpectedEOF
	default:
		return errTrailing
	}
}

// next returns the next block, or nil at the end. It also cuts further blocks, and offers them to idle threads.
func (r *bzip2Reader) next() *bzip2Block {
	for len(r.ahead) < blocksAhead && r.cutErr == nil {
		var piece bitString
		piece, r.cutErr = r.cutter.cut()
		if piece.bits() > 0 {
			r.ahead = append(r.ahead, &bzip2Block{bitString: piece})
		}
	}
	if len(r.ahead) == 0 {
		return nil
	}
	first := r.ahead[0]
	r.ahead = append(r.ahead[:0], r.ahead[1:]...)
	for b := r.undecoded(); b != nil; b = r.undecoded() {
		done := make(chan struct{})
		if !r.tryGo(func() { b.decode(); close(done) }) {
			break
		}
		b.done = done
	}
	return first
}

func (r *bzip2Reader) undecoded() *bzip2Block {
	for _, b := range r.ahead {
		if b.done == nil && b.magic() == blockMagic {
			return b
		}
	}
	return nil
}

// await returns once b is decoded. While another thread decodes b, this one decodes later blocks.
func (r *bzip2Reader) await(b *bzip2Block) {
	for work := b; work != nil; work = r.undecoded() {
		if work.done == nil {
			work.decode()
			work.done = make(chan struct{})
			close(work.done)
		}
		select {
		case <-b.done:
			return
		default:
		}
	}
	<-b.done
}

func (b *bzip2Block) decode() {
	if b.bits() < magicBits+checksumBits {
		b.err = io.ErrUnexpectedEOF
		return
	}
	b.rest = bzip2.NewReader(bytes.NewReader(b.asStream()))
	eager := bytes.NewBuffer(make([]byte, 0, eagerBytes+bytes.MinRead))
	var n int64
	n, b.err = eager.ReadFrom(io.LimitReader(b.rest, eagerBytes))
	if n < eagerBytes {
		b.rest = bytes.NewReader(nil)
	}
	b.eager = bytes.NewReader(eager.Bytes())
}
