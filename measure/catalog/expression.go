package catalog

import (
	"fmt"
	"regexp"
	"sync"
)

// profileTokens matches the names and the operators of a profile expression.
var profileTokens = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[!&|()]|[^!&|(),\s]+`) })

// expressionParser evaluates a Spring profile expression, such as "prod & (eu | !cloud)", as it consumes the tokens.
type expressionParser struct {
	tokens    []string
	isActive  map[string]bool
	isInvalid bool
}

func matchesProfiles(text string, isActive map[string]bool) (bool, error) {
	if len(text) <= maxPathBytes {
		e := expressionParser{tokens: profileTokens().FindAllString(text, -1), isActive: isActive}
		holds := e.expression()
		if !e.isInvalid && len(e.tokens) == 0 {
			return holds, nil
		}
	}
	return false, fmt.Errorf("%.80q is no profile expression", text)
}

func (e *expressionParser) accept(token string) bool {
	found := len(e.tokens) > 0 && e.tokens[0] == token
	if found {
		e.tokens = e.tokens[1:]
	}
	return found
}

// expression reads operands joined by one kind of operator, as Spring needs brackets to mix & and |.
func (e *expressionParser) expression() bool {
	holds, isAnd := e.operand(), false
	for e.accept("&") {
		holds, isAnd = e.operand() && holds, true
	}
	for !isAnd && e.accept("|") {
		holds = e.operand() || holds
	}
	return holds
}

func (e *expressionParser) operand() bool {
	switch {
	case e.accept("!"):
		return !e.operand()
	case e.accept("("):
		holds := e.expression()
		e.isInvalid = e.isInvalid || !e.accept(")")
		return holds
	case len(e.tokens) == 0 || e.accept("&") || e.accept("|") || e.accept(")"):
		e.isInvalid = true
		return false
	}
	name := e.tokens[0]
	e.tokens = e.tokens[1:]
	return e.isActive[name]
}
