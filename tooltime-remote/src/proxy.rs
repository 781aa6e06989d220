//! Which proxy, if any, a request goes through.
//!
//! ureq's own choice would send even loopback through any proxy in the environment, and its `NO_PROXY`
//! neither trims entries nor matches subdomains.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;
use url::{Host, Url};

use crate::Endpoint;

/// The proxy that requests would go through cannot be used. Its URL can hold a password, so the message
/// leaves it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("HTTPS_PROXY must be an HTTP or HTTPS URL, such as http://proxy.example.com:3128")]
pub struct ProxyError;

pub(crate) fn choose(
    to: &Endpoint,
    https_proxy: &str,
    no_proxy: &str,
) -> Result<Option<Proxy>, ProxyError> {
    let https_proxy = https_proxy.trim();
    if https_proxy.is_empty() || is_loopback(&to.host) || is_listed(to, no_proxy) {
        return Ok(None);
    }
    let scheme = if https_proxy.contains("://") {
        ""
    } else {
        "http://"
    };
    let url = Url::parse(&format!("{scheme}{https_proxy}")).map_err(|_| ProxyError)?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(ProxyError);
    }
    Proxy::new(url.as_str()).map(Some).map_err(|_| ProxyError)
}

fn is_loopback(host: &Host) -> bool {
    match host {
        Host::Domain(name) => is_in_domain(name, "localhost"),
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.to_canonical().is_loopback(),
    }
}

/// `NO_PROXY` has no standard. An entry is `*`, a domain, an address or a network, and can end in a port.
fn is_listed(endpoint: &Endpoint, no_proxy: &str) -> bool {
    let port = format!(":{}", endpoint.port);
    let covers = |entry: &str| match &endpoint.host {
        _ if entry == "*" => true,
        Host::Domain(name) => is_in_domain(name, entry.trim_start_matches("*.")),
        Host::Ipv4(address) => is_in_network((*address).into(), entry),
        Host::Ipv6(address) => {
            is_in_network(address.to_canonical(), entry.trim_matches(['[', ']']))
        }
    };
    let mut entries = no_proxy.split(|c: char| c == ',' || c.is_whitespace());
    entries.any(|entry| covers(entry) || entry.strip_suffix(&port).is_some_and(covers))
}

fn is_in_domain(name: &str, domain: &str) -> bool {
    let domain = domain.trim_matches('.').to_ascii_lowercase();
    let subdomain = name.trim_end_matches('.').strip_suffix(&domain);
    subdomain.is_some_and(|subdomain| subdomain.is_empty() || subdomain.ends_with('.'))
}

fn is_in_network(address: IpAddr, network: &str) -> bool {
    network.parse() == Ok(address)
        || network
            .parse()
            .is_ok_and(|network: IpNet| network.contains(&address))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(host: &str, https_proxy: &str, no_proxy: &str) -> Result<Option<String>, ProxyError> {
        let proxy = choose(
            &Endpoint::parse(&format!("https://{host}")).unwrap(),
            https_proxy,
            no_proxy,
        )?;
        Ok(proxy.map(|proxy| format!("{:?} {}:{}", proxy.protocol(), proxy.host(), proxy.port())))
    }

    #[test]
    fn no_proxy_lists_domains_addresses_and_networks() {
        for (host, no_proxy, direct) in [
            ("example.com", "", false),
            ("example.com", " , .,", false),
            ("example.com", " * ", true),
            ("example.com", "example.com", true),
            ("example.com", ".example.com", true),
            ("example.com.", "EXAMPLE.com", true),
            ("a.b.example.com", "other.test , example.com.", true),
            ("example.com", "other.test example.com", true),
            ("example.com", "other.test,*", true),
            ("a.example.com", "*.example.com", true),
            ("example.com", "example.com:443", true),
            ("example.com:8443", "example.com:8443", true),
            ("example.com:8443", "example.com:443", false),
            ("example.com", ":443", false),
            ("notexample.com", "example.com", false),
            ("example.com", "a.example.com", false),
            ("example.com.test", "example.com", false),
            ("192.0.2.7", "192.0.2.7", true),
            ("192.0.2.7", "2.7", false),
            ("192.0.2.7", "example.com,192.0.2.0/24", true),
            ("192.0.2.7", "192.0.2.8/29", false),
            ("[2001:db8::7]", "2001:DB8:0::7", true),
            ("[2001:db8::7]", "2001:db8::/32", true),
            ("[2001:db8::7]", "[2001:db8::7]:443", true),
            ("[2001:db8::443]", "2001:db8::443", true),
            ("[2001:db8::7]", "0.0.0.0/0", false),
        ] {
            assert_eq!(
                chosen(host, "proxy.test", no_proxy).unwrap().is_none(),
                direct,
                "{host} {no_proxy}"
            );
        }
    }

    #[test]
    fn loopback_is_always_direct() {
        for host in [
            "localhost",
            "app.localhost",
            "127.0.0.1",
            "127.8.8.8",
            "[::1]",
            "[::ffff:127.0.0.1]",
        ] {
            assert_eq!(chosen(host, "proxy.test", ""), Ok(None), "{host}");
        }
        assert!(
            chosen("localhost.example.com", "proxy.test", "")
                .unwrap()
                .is_some()
        );
    }

    #[test]
    fn a_proxy_is_http_or_https() {
        let chosen = |https_proxy| chosen("example.com", https_proxy, "");
        assert_eq!(chosen(" "), Ok(None));
        assert_eq!(
            chosen(" proxy.test:3128\n").unwrap().unwrap(),
            "Http proxy.test:3128"
        );
        assert_eq!(
            chosen("HTTPS://me:pw@proxy.test/").unwrap().unwrap(),
            "Https proxy.test:443"
        );
        for bad in [
            "socks5://proxy.test",
            "http://",
            "proxy.test:port",
            "http://a b",
        ] {
            assert_eq!(chosen(bad), Err(ProxyError), "{bad}");
        }
    }
}
