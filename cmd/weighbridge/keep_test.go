package main

import (
	"strings"
	"testing"
	"time"
)

func TestKeepTakesOnlyAClearAge(t *testing.T) {
	for text, days := range map[string]int{
		"": 0, "90d": 90, " 90 Days ": 90, "1day": 1, "48h": 2, "12w": 84, "6 months": 186, "1.5Y": 549,
	} {
		if got, err := parseKeep(text); err != nil || got != time.Duration(days)*24*time.Hour {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for cause, texts := range map[string][]string{
		"clear unit":    {"90", "0", "6m", "90s", "d", "soon", "nan d", "1,5y", "1d12h", " "},
		"between a day": {"0d", "-90d", "2h", "999999d"},
	} {
		for _, text := range texts {
			if got, err := parseKeep(text); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%q gave %v, %v", text, got, err)
			}
		}
	}
}
