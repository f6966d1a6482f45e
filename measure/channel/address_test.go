package channel

import (
	"errors"
	"net"
	"strings"
	"testing"
)

// These tests call the checks alone, and connect to nothing.

func TestLinkLocalAddressesAreRefusedInEverySpelling(t *testing.T) {
	for _, host := range []string{
		"169.254.0.1", "169.254.255.255", "224.0.0.251", "fe80::1", "FE80::1%eth0", "febf::1", "ff02::1", "fd00:ec2::1",
		"::ffff:169.254.1.2", "::ffff:a9fe:102", "::ffff:169.254.1.2%eth0", "::169.254.1.2", "::ffff:0:a9fe:102",
		"64:ff9b::a9fe:102", "64:ff9b:1::a9fe:102", "2002:a9fe:102::1",
	} {
		saved, dialled := checkHost(host), checkBeforeConnect("tcp", net.JoinHostPort(host, "25"), nil)
		if !errors.Is(saved, errLinkLocal) || !errors.Is(dialled, errLinkLocal) {
			t.Errorf("%s: as a host %v, at the dial %v", host, saved, dialled)
		}
	}
	for _, host := range []string{"2851995906", "0xa9fe0102", "0251.0376.1.2", "169.254.258", "169.254.1.2.", "169.254.1.0X2", "１６９.２５４.１.２"} {
		if checkHost(host) == nil {
			t.Errorf("%s was allowed", host)
		}
	}
}

func TestOtherAddressesAreAllowed(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "10.1.2.3", "169.253.255.255", "169.255.0.0", "::1", "fd12::1", "2001:db8::a9fe:102", "64:ff9b::c000:201"} {
		if err := errors.Join(checkHost(host), checkBeforeConnect("tcp", net.JoinHostPort(host, "443"), nil)); err != nil {
			t.Errorf("%s: %v", host, err)
		}
	}
	for _, host := range []string{"localhost", "chat.example.com.", "1.example", "mail1"} {
		if err := checkHost(host); err != nil {
			t.Errorf("%s: %v", host, err)
		}
	}
}

func TestABadURLIsNotQuoted(t *testing.T) {
	for _, text := range []string{
		"", "hooks.example/hunter2", "ftp://a.example/hunter2", "https:///hunter2", "https://a.example:0/hunter2",
		"https://a.example:70000/hunter2", "https://me:hunter2/x@a.example", "https://a.example/%hunter2", "hunter2://a.example",
	} {
		if _, err := ParseEndpoint(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
