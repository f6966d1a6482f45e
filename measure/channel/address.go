package channel

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode"
)

var (
	errLinkLocal = errors.New("the host has a link-local address, where a cloud keeps a machine's credentials, so nothing is sent there")
	errOddNumber = errors.New("write the host as a name, or as an IP address in its usual form")
)

// ParseURL reads a URL that has one of the schemes. Its error quotes no part of the URL.
func ParseURL(text string, schemes ...string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil {
		return nil, errors.New("the URL cannot be read; in a password, write / ? # % and a space as %2F %3F %23 %25 and %20")
	}
	if !slices.Contains(schemes, u.Scheme) || u.Hostname() == "" {
		return nil, errors.New("the URL must start with " + strings.Join(schemes, ":// or ") + ":// and a host")
	}
	if port, _ := strconv.Atoi(u.Port()); u.Port() != "" && (port < 1 || port > 65535) {
		return nil, errors.New("the URL's port must be from 1 to 65535")
	}
	return u, checkHost(u.Hostname())
}

// checkHost refuses what it can without DNS. Resolvers and proxies differ on which address a host such as
// 0x7f.1 or one in full-width digits is, so those are refused whatever they mean.
func checkHost(host string) error {
	if address, err := netip.ParseAddr(host); err == nil {
		return checkAddress(address)
	}
	if strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		return errors.New("write the host in its ASCII form, which starts with xn--")
	}
	name := strings.ToLower(strings.TrimRight(host, "."))
	lastLabel := name[strings.LastIndexByte(name, '.')+1:]
	if strings.Trim(lastLabel, "0123456789") == "" || strings.HasPrefix(lastLabel, "0x") || strings.Contains(name, ":") {
		return errOddNumber
	}
	return nil
}

// checkAddress refuses a link-local address, also where it is wrapped in an IPv6 one.
func checkAddress(address netip.Addr) error {
	address = unwrap(address.WithZone(""))
	// Over IPv6, EC2 has the same service at a private address.
	ec2 := netip.MustParsePrefix("fd00:ec2::/32")
	if address.IsLinkLocalUnicast() || address.IsLinkLocalMulticast() || ec2.Contains(address) {
		return errLinkLocal
	}
	return nil
}

// unwrap returns the IPv4 address that an IPv6 one leads to, if there is one.
func unwrap(address netip.Addr) netip.Addr {
	// Mapped, compatible, translated, NAT64 (well-known and local) and 6to4, with the offset of the four bytes.
	wrappers := map[string]int{
		"::ffff:0:0/96": 12, "::/96": 12, "::ffff:0:0:0/96": 12, "64:ff9b::/96": 12, "64:ff9b:1::/48": 12, "2002::/16": 2,
	}
	for prefix, at := range wrappers {
		if netip.MustParsePrefix(prefix).Contains(address) {
			return netip.AddrFrom4([4]byte(address.AsSlice()[at:]))
		}
	}
	return address
}

// checkBeforeConnect is called with each address that DNS gave, so a name that changes its answer gains nothing.
func checkBeforeConnect(_, hostPort string, _ syscall.RawConn) error {
	address, err := netip.ParseAddrPort(hostPort)
	if err != nil {
		return errOddNumber
	}
	return checkAddress(address.Addr())
}
