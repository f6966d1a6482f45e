package catalog

import (
	"fmt"
	"regexp"
	"sync"
)

// profileWords matches the names and the operators of a profile expression.
var profileWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[!&|()]|[^!&|(),\s]+`) })

// expression is what is left to read of one such as "prod & (eu | !cloud)".
type expression struct {
	words    []string
	isActive map[string]bool
	isBad    bool
}

func evaluate(text string, isActive map[string]bool) (bool, error) {
	if len(text) <= maxPathBytes {
		e := expression{words: profileWords().FindAllString(text, -1), isActive: isActive}
		if holds := e.chain(); !e.isBad && len(e.words) == 0 {
			return holds, nil
		}
	}
	return false, fmt.Errorf("%.80q is no profile expression", text)
}

func (e *expression) accept(word string) bool {
	found := len(e.words) > 0 && e.words[0] == word
	if found {
		e.words = e.words[1:]
	}
	return found
}

// chain reads operands with one kind of operator: Spring needs brackets to mix & and |.
func (e *expression) chain() bool {
	holds, isAnd := e.operand(), false
	for e.accept("&") {
		holds, isAnd = e.operand() && holds, true
	}
	for !isAnd && e.accept("|") {
		holds = e.operand() || holds
	}
	return holds
}

func (e *expression) operand() bool {
	switch {
	case e.accept("!"):
		return !e.operand()
	case e.accept("("):
		holds := e.chain()
		e.isBad = e.isBad || !e.accept(")")
		return holds
	case len(e.words) == 0 || e.accept("&") || e.accept("|") || e.accept(")"):
		e.isBad = true
		return false
	}
	name := e.words[0]
	e.words = e.words[1:]
	return e.isActive[name]
}
