package report

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
)

// Price is what the user pays for one unit of something.
type Price struct {
	Amount float64 `json:"amount"`
	// Currency is a sign or a code as it was typed, or "".
	Currency string `json:"currency,omitempty"`
}

var pricePattern = sync.OnceValue(func() *regexp.Regexp {
	const currency = `(\p{L}{0,3}\p{Sc}|\p{L}{2,3}\.?)?`
	const unit = `(?:(?:/|per |an? )\s*(?:GB|h)[\w /-]*)?`
	return regexp.MustCompile(`(?i)^` + currency + `\pZ*(\d{0,9})(?:([.,])(\d{1,9}))?\pZ*` + currency + `\pZ*` + unit + `$`)
})

// ParsePrice reads a price such as "0.115", "$0.12", "0,12 €" or "USD 3 per hour". It returns nil for "".
func ParsePrice(text string) (*Price, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, nil
	}
	m := pricePattern().FindStringSubmatch(text)
	if m == nil || m[2]+m[4] == "" || m[1] != "" && m[5] != "" {
		return nil, fmt.Errorf("%q is not a price; write it like 0.12, $0.12 or 0,12 €, with no mark for thousands", text)
	}
	whole, mark, fraction := m[2], m[3], m[4]
	price := &Price{Currency: m[1] + m[5]}
	if mark == "," && len(fraction) == 3 && strings.Trim(whole, "0") != "" {
		return nil, fmt.Errorf("the comma in %s could mark thousands or decimals; leave it out, or write a point", text)
	}
	if strings.EqualFold(price.Currency, "ct") {
		return nil, fmt.Errorf("%q is in cents; write the price in whole units, like 0.12", text)
	}
	var err error
	price.Amount, err = strconv.ParseFloat("0"+whole+"."+fraction, 64)
	return price, err
}

// smallestAmount is the least that does not round to zero.
const smallestAmount = 0.005

// Format writes an amount of the price's currency, with no more digits than a forecast has.
func (p Price) Format(amount float64) string {
	switch {
	case amount > 0 && amount < smallestAmount:
		return "under " + p.withCurrency("0.01")
	case amount < 99.995:
		return p.withCurrency(strconv.FormatFloat(amount, 'f', 2, 64))
	}
	return p.withCurrency(humanize.Commaf(math.Round(amount)))
}

func (p Price) String() string {
	if p.Amount == math.Round(100*p.Amount)/100 {
		return p.withCurrency(strconv.FormatFloat(p.Amount, 'f', 2, 64))
	}
	return p.withCurrency(strconv.FormatFloat(p.Amount, 'f', -1, 64))
}

func (p Price) withCurrency(digits string) string {
	if strings.ContainsAny(p.Currency, "$£€¥₹") {
		return p.Currency + digits
	}
	return strings.TrimSpace(digits + " " + p.Currency)
}
