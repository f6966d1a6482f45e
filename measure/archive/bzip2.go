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
	// bzip2BlockBytes is about what a block takes while it is decoded. A stream reserves room for one;
	// any more are decoded by idle threads, which bounds them.
	bzip2BlockBytes = 6 << 20
	blocksAhead     = 4
	// eagerBytes is how much of a block is decoded ahead. Only long runs make one larger.
	eagerBytes = 1 << 20
	// maxJoins is how many false marks one block may hold.
	maxJoins = 4
)

// bzip2Reader gives each block to the standard decoder as a stream of its own, so that several can
// be decoded at once.
type bzip2Reader struct {
	cutter bzip2Cutter
	spare  Spare
	ahead  []*bzip2Block
	// cutErr is what comes after the blocks ahead.
	cutErr error

	current *bzip2Block
	// checksum combines those of the stream's blocks so far.
	checksum uint32
	// passedBits are the compressed bits before the current block.
	passedBits int64
}

type bzip2Block struct {
	bitString
	// done is nil until someone takes on the decoding.
	done  chan struct{}
	eager *bytes.Reader
	rest  io.Reader
	err   error
}

func newBzip2Reader(r *bufio.Reader, spare Spare) *bzip2Reader {
	return &bzip2Reader{cutter: bzip2Cutter{reader: r}, spare: spare}
}

func (r *bzip2Reader) Read(p []byte) (int, error) {
	for {
		if b := r.current; b != nil {
			if b.eager.Len() > 0 {
				return b.eager.Read(p)
			}
			if n, err := b.rest.Read(p); n > 0 || !errors.Is(err, io.EOF) {
				if errors.Is(err, io.EOF) {
					err = nil
				}
				return n, err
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
	if b := r.current; b != nil && b.eager.Size() > 0 {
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
	if b.mark() == endMark {
		return r.endStream(b)
	}
	r.await(b)

	// A mark can occur by chance inside a block, which then comes in pieces.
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
	r.current, r.checksum = b, bits.RotateLeft32(r.checksum, 1)^b.checksum()
	return nil
}

func (r *bzip2Reader) endStream(trailer *bzip2Block) error {
	if trailer.bits() < markBits+checksumBits {
		return io.ErrUnexpectedEOF
	}
	if trailer.checksum() != r.checksum {
		return bzip2.StructuralError("file checksum mismatch")
	}
	r.checksum = 0
	r.passedBits += int64(trailer.bits())

	rest := trailer.bytesAfter(markBits + checksumBits)
	last := len(r.ahead) == 0 && r.cutErr != nil
	switch header := bytes.HasPrefix(rest, []byte("BZh")); {
	case last && len(rest) == 0, !last && header && len(rest) == len("BZh9"):
		return nil
	case last && header:
		return io.ErrUnexpectedEOF
	default:
		return errTrailing
	}
}

// next takes the first block ahead, having cut more and offered them to idle threads.
func (r *bzip2Reader) next() *bzip2Block {
	for len(r.ahead) < blocksAhead && r.cutErr == nil {
		var piece bitString
		if piece, r.cutErr = r.cutter.cut(); piece.bits() > 0 {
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
		if !r.spare(func() { b.decode(); close(done) }) {
			break
		}
		b.done = done
	}
	return first
}

func (r *bzip2Reader) undecoded() *bzip2Block {
	for _, b := range r.ahead {
		if b.done == nil && b.mark() == blockMark {
			return b
		}
	}
	return nil
}

// await decodes b or, while another thread does, a later block.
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
	if b.bits() < markBits+checksumBits {
		b.err = io.ErrUnexpectedEOF
		return
	}
	b.rest = bzip2.NewReader(bytes.NewReader(b.asStream()))
	eager := bytes.NewBuffer(make([]byte, 0, eagerBytes+bytes.MinRead))
	var n int64
	if n, b.err = eager.ReadFrom(io.LimitReader(b.rest, eagerBytes)); n < eagerBytes {
		b.rest = bytes.NewReader(nil)
	}
	b.eager = bytes.NewReader(eager.Bytes())
}
