//! Endpoint and token rules, by validation alone. Nothing here connects.

use tooltime_remote::{Endpoint, EndpointError, Sender, Settings, Token};

#[test]
fn an_accepted_endpoint_shows_only_its_origin() {
    for (text, origin) in [
        ("https://example.com", "https://example.com"),
        (" HTTPS://Example.COM:443/private\n", "https://example.com"),
        (
            "https://example.com:8443/private/@team/a%3Fb%23c",
            "https://example.com:8443",
        ),
        (
            "https://example.com/private/ü |^[]{}`",
            "https://example.com",
        ),
        (
            "https://bücher.example/private",
            "https://xn--bcher-kva.example",
        ),
        ("https://[2001:db8::7]/private", "https://[2001:db8::7]"),
        ("http://localhost:4318/private", "http://localhost:4318"),
        ("http://LOCALHOST", "http://localhost"),
        ("http://127.0.0.1/private", "http://127.0.0.1"),
        ("http://[::1]:4318/private", "http://[::1]:4318"),
        ("http://[0:0:0:0:0:0:0:1]", "http://[::1]"),
    ] {
        assert_eq!(
            Endpoint::parse(text)
                .map(|endpoint| endpoint.origin())
                .as_deref(),
            Ok(origin),
            "{text}"
        );
    }
}

#[track_caller]
fn refused(error: EndpointError, texts: &[&str]) {
    for text in texts {
        assert_eq!(Endpoint::parse(text), Err(error), "{text}");
    }
}

#[test]
fn an_endpoint_is_an_absolute_url() {
    let texts = [
        "",
        "/v1",
        "example.com/v1",
        "//example.com",
        "localhost:4318",
        "https://",
        "https://a:99999",
    ];
    refused(EndpointError::NotAbsolute, &texts);
}

#[test]
fn an_endpoint_has_no_credentials() {
    let texts = ["me:pw", "me", ":pw", ":", "", "localhost"]
        .map(|user| format!("https://{user}@example.com"));
    refused(
        EndpointError::Credentials,
        &texts.each_ref().map(String::as_str),
    );
    refused(
        EndpointError::Credentials,
        &["http://localhost:80@example.com", "http://me@localhost"],
    );
}

#[test]
fn an_endpoint_has_no_query_or_fragment_even_empty() {
    refused(
        EndpointError::Query,
        &[
            "https://example.com/?team=a",
            "https://example.com?",
            "http://[::1]/a?",
        ],
    );
    refused(
        EndpointError::Fragment,
        &[
            "https://example.com/#a",
            "https://example.com#",
            "http://[::1]/#?",
        ],
    );
}

#[test]
fn http_is_only_for_loopback_itself() {
    let hosts = "example.com localhost.example.com app.localhost localhost. notlocalhost 127.0.0.1.example.com \
                 127.0.0.2 0.0.0.0 192.0.2.7 [::] [::2] [::ffff:127.0.0.1] example.com\\@localhost";
    for host in hosts.split(' ') {
        refused(EndpointError::Transport, &[&format!("http://{host}/v1")]);
    }
    refused(
        EndpointError::Transport,
        &["ftp://localhost", "ws://localhost", "wss://example.com"],
    );
}

#[test]
fn a_token_is_letters_digits_some_marks_and_padding() {
    for byte in 0..=127_u8 {
        let supported =
            matches!(byte, b'A'..=b'Z' | b'a'..=b'z' | b'-'..=b'9' | b'_' | b'~' | b'+');
        assert_eq!(
            Token::parse(&format!("a{}z", byte as char)).is_ok(),
            supported,
            "{byte}"
        );
    }
    for good in ["a", "a=", "a===", " a\r\n"] {
        assert!(matches!(Token::parse(good), Ok(Some(_))), "{good}");
    }
    for bad in ["=", "==", "=a", "Bearer a", "'a'", "é", "a\r\nb"] {
        assert!(Token::parse(bad).is_err(), "{bad}");
    }
    assert_eq!(
        [Token::parse(""), Token::parse(" \t\n")],
        [Ok(None), Ok(None)]
    );
}

#[test]
fn no_message_repeats_a_token_a_path_or_a_password() {
    let both = |error: &dyn std::error::Error| format!("{error} {error:?}");
    let endpoints = [
        "private",
        "https://private@a",
        "https://a?private",
        "https://a#private",
        "http://a/private",
    ];
    let mut messages = Vec::from(endpoints.map(|text| both(&Endpoint::parse(text).unwrap_err())));
    messages.push(both(&Token::parse("private token").unwrap_err()));

    let endpoint = Endpoint::parse("https://example.com/private").unwrap();
    let token = Token::parse("private").unwrap();
    let settings = Settings::new(endpoint.clone()).token(token.clone());
    let through = |proxy| Sender::new(settings.clone().proxy(Some(proxy), None));
    messages.push(both(
        &through("socks5://me:private@proxy.test").unwrap_err(),
    ));
    messages.push(format!(
        "{endpoint:?} {token:?} {:?}",
        through("http://me:private@proxy.test").unwrap()
    ));

    for message in messages {
        assert!(!message.contains("private"), "{message}");
    }
}
