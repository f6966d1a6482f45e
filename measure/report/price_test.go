package report

import (
	"strings"
	"testing"
)

func TestPricesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"0.115": "0.115", "0,115": "0.115", ".5": "0.50", "3": "3.00", "$0.12": "$0.12", "US$ 2": "US$2.00", "0,12 €": "€0.12",
		"0,12\u00a0€": "€0.12", "USD 3 per hour": "3.00 USD", "12 kr": "12.00 kr", "$0.10/GB-month": "$0.10", "£4 an hour": "£4.00",
		"1200 JPY": "1200.00 JPY", "0": "0.00",
	} {
		price, err := ParsePrice(text)
		if err != nil || price.String() != want {
			t.Errorf("%q: got %v, %v; want %s", text, price, err, want)
		}
	}
	for text, cause := range map[string]string{
		"free": "not a price", "-1": "not a price", "$": "not a price", "$1 €": "not a price", "1e9": "not a price", "1.234,50": "thousands",
		"1,500": "could mark", "12 ct": "cents", "$23/TB": "not a price", "5 per day": "not a price", "=1+1": "not a price",
	} {
		if _, err := ParsePrice(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v; want an error with %q", text, err, cause)
		}
	}
}
