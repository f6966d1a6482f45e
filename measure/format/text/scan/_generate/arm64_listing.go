package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
)

// register is a virtual arm64 register, until allocate gives it a number.
type register struct {
	isVector bool
	// list is set if the register must have a number consecutive with the others in the list, as VLD4 needs.
	list   []*register
	number int
}

// line is one instruction, with a %d for the number of each operand.
type line struct {
	format   string
	operands []*register
	// pure is set if the instruction's only effect is to write its last operand.
	pure bool
}

// encodings has the instructions that Go's assembler lacks, from the Arm Architecture Reference Manual.
var encodings = map[string]int{"VBIC": 0x4E601C00, "VNOT": 0x6E205800, "VUADALP": 0x6E206800}

func (l line) String() string {
	numbers, fields := make([]any, len(l.operands)), 0
	for i, r := range l.operands {
		numbers[i] = r.number
		fields |= r.number << []int{0, 5, 16, 0, 0}[len(l.operands)-1-i] // Rd, Rn, Rm
	}
	text := fmt.Sprintf(l.format, numbers...)
	mnemonic, _, _ := strings.Cut(text, " ")
	encoding, missing := encodings[mnemonic]
	switch {
	case missing:
		return fmt.Sprintf("\tWORD $0x%08x // %s", encoding|fields, text)
	case strings.HasSuffix(text, ":"):
		return "\n" + text
	default:
		return "\t" + text
	}
}

// listing is the instructions of one arm64 function. It has at most one loop, and no other backward branch.
type listing []line

const (
	loopLabel  = "loop:"
	loopBranch = "BNE loop"
)

// prune drops the instructions whose results nothing reads, such as the half of a vector that is not carried over.
func (l listing) prune() listing {
	read := map[*register]bool{}
	for _, line := range l {
		for _, r := range line.operands {
			read[r] = read[r] || !line.pure || r != line.operands[len(line.operands)-1]
		}
	}
	kept := slices.DeleteFunc(slices.Clone(l), func(line line) bool {
		return line.pure && !read[line.operands[len(line.operands)-1]]
	})
	if len(kept) < len(l) {
		return kept.prune()
	}
	return kept
}

// lifetimes gives the index of the last instruction that needs each register. A register set before the loop and read
// in it lives to the loop's end.
func (l listing) lifetimes() map[*register]int {
	last := map[*register]int{}
	for i, at := range l {
		for _, r := range at.operands {
			last[r] = i
		}
		if at.format == loopBranch {
			start := slices.IndexFunc(l, func(line line) bool { return line.format == loopLabel })
			for _, earlier := range l[:start] {
				for _, r := range earlier.operands {
					if last[r] > start {
						last[r] = i + 1
					}
				}
			}
		}
	}
	return last
}

// allocate gives each virtual register a real one. A leaf function may use R0 to R15 and every vector register.
func (l listing) allocate() {
	last, numbered := l.lifetimes(), map[*register]bool{}
	neededUntil := map[bool][]int{false: make([]int, 16), true: make([]int, 32)}
	for i, line := range l {
		for _, r := range line.operands {
			if numbered[r] {
				continue
			}
			run, file := r.list, neededUntil[r.isVector]
			if run == nil {
				run = []*register{r}
			}
			first := 0
			for ; slices.Max(file[first:first+len(run)]) > i; first++ {
				if first+len(run) == len(file) {
					log.Fatalf("out of registers at %q", line.format)
				}
			}
			for n, member := range run {
				member.number, numbered[member], file[first+n] = first+n, true, max(last[member], i+1)
			}
		}
	}
}
