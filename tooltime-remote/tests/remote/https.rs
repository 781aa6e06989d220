//! Certificates and proxies. Each test runs in a child process, where `SSL_CERT_FILE` is the system's store.

use std::net::{Shutdown, TcpStream};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs, io, thread};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use testkit::http::{Server, eventually, respond};
use tooltime_remote::{Sender, Token};

use crate::tasks::{at, body, example};
use crate::{FAILED, deliver, settings, settled};

/// Linux connects this address to this machine, and yet the sender does not count it as loopback.
/// So a request reaches the test's own receiver whether or not it takes the proxy.
const ELSEWHERE: &str = "0.0.0.0";

/// Runs the named test again, alone, and gives `test` the path of the store, which is not yet there.
fn in_child(name: &str, test: impl FnOnce(&str)) {
    if let Ok(store) = env::var("TOOLTIME_TEST_STORE") {
        return test(&store);
    }
    let (home, ambient_proxy) = (tempfile::tempdir().unwrap(), Server::answering(502));
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", &format!("https::{name}")])
        .env_clear()
        .env("HOME", home.path())
        .envs(
            ["SSL_CERT_FILE", "TOOLTIME_TEST_STORE"]
                .map(|name| (name, home.path().join("roots.pem"))),
        )
        .envs(["ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, ambient_proxy.url(""))))
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && report.contains(" 1 passed"),
        "{report}"
    );
    assert_eq!(
        ambient_proxy.requests().len(),
        0,
        "only the settings may name a proxy"
    );
}

struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    fn trusted_by(store: &str) -> Self {
        let authority = Self::new();
        fs::write(store, authority.0.pem()).unwrap();
        authority
    }

    /// A receiver that answers 202, with a certificate for this host.
    fn receiver(&self, host: &str) -> Server {
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new([host.into()])
            .unwrap()
            .signed_by(&key, &self.0)
            .unwrap();
        #[allow(deprecated, reason = "it is the only provider that is built")]
        let config =
            ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let config = config
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth();
        let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        let config = Arc::new(
            config
                .with_single_cert(vec![certificate.into()], key)
                .unwrap(),
        );
        Server::over(
            move |stream| StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream),
            |_, stream| respond(stream, 202, "", ""),
        )
    }
}

fn url(host: &str, receiver: &Server) -> String {
    format!("https://{host}:{}/private", receiver.port)
}

/// A proxy that joins every tunnel to this receiver.
fn proxy_to(receiver: &Server) -> Server {
    let port = receiver.port;
    Server::start(move |_, client| {
        let mut upstream = TcpStream::connect(("127.0.0.1", port))?;
        io::Write::write_all(client, b"HTTP/1.1 200 -\r\n\r\n")?;
        let (mut from, mut to) = (client.try_clone()?, upstream.try_clone()?);
        thread::spawn(move || {
            io::copy(&mut from, &mut to).and_then(|_| to.shutdown(Shutdown::Write))
        });
        io::copy(&mut upstream, client).map(drop)
    })
}

#[test]
fn only_a_trusted_certificate_for_the_host_gets_the_trace() {
    in_child(
        "only_a_trusted_certificate_for_the_host_gets_the_trace",
        |store| {
            let trusted = Authority::trusted_by(store);
            let receiver = trusted.receiver("127.0.0.1");
            assert_eq!(deliver(settings(&url("127.0.0.1", &receiver))), None);
            assert_eq!(receiver.requests()[0].json(), body(&example()));

            for receiver in [
                Authority::new().receiver("127.0.0.1"),
                trusted.receiver("other.test"),
            ] {
                assert_eq!(
                    deliver(settings(&url("127.0.0.1", &receiver))).as_deref(),
                    FAILED
                );
                assert_eq!(receiver.requests().len(), 0);
            }
        },
    );
}

#[test]
fn extra_certificates_add_to_the_systems() {
    in_child("extra_certificates_add_to_the_systems", |store| {
        let file = format!("{store}.extra");
        let (system, extra) = (Authority::trusted_by(store), Authority::trusted_by(&file));
        let error = |authority: &Authority, file: &str| {
            let receiver = authority.receiver("127.0.0.1");
            deliver(settings(&url("127.0.0.1", &receiver)).extra_certificates(Some(file.into())))
        };
        assert_eq!((error(&extra, &file), error(&system, &file)), (None, None));
        assert_eq!(error(&Authority::new(), &file).as_deref(), FAILED);
        assert_eq!(
            (
                error(&extra, "missing").as_deref(),
                error(&system, "missing")
            ),
            (FAILED, None)
        );
    });
}

#[test]
fn a_machine_without_certificates_can_still_send_to_loopback_http() {
    in_child(
        "a_machine_without_certificates_can_still_send_to_loopback_http",
        |_| {
            let (secure, plain) = (
                Authority::new().receiver("127.0.0.1"),
                Server::answering(202),
            );
            assert_eq!(
                deliver(settings(&url("127.0.0.1", &secure))).as_deref(),
                FAILED
            );
            assert_eq!(deliver(settings(&plain.url("/"))), None);
        },
    );
}

#[test]
fn certificates_load_off_the_callers_thread() {
    in_child("certificates_load_off_the_callers_thread", |store| {
        // Whoever reads this store is stuck until the test writes to it.
        assert!(
            Command::new("mkfifo")
                .arg(store)
                .status()
                .unwrap()
                .success()
        );
        let authority = Authority::new();
        let receiver = authority.receiver("127.0.0.1");
        let settings = settings(&url("127.0.0.1", &receiver));
        let caller = thread::spawn(|| {
            let sender = Sender::new(settings).unwrap();
            sender.send(&example(), at(0));
            sender
        });
        eventually("new and send return", || caller.is_finished());
        let sender = caller.join().unwrap();
        assert_eq!(sender.status().pending, 1);

        fs::write(store, authority.0.pem()).unwrap();
        assert_eq!(settled(&sender).latest_error, None);
    });
}

#[test]
fn https_proxy_carries_a_tunnel_and_sees_no_token_or_path() {
    in_child(
        "https_proxy_carries_a_tunnel_and_sees_no_token_or_path",
        |store| {
            let receiver = Authority::trusted_by(store).receiver(ELSEWHERE);
            let proxy = proxy_to(&receiver);
            let https_proxy = format!("me:p%40ss@127.0.0.1:{}", proxy.port);
            let settings =
                settings(&url(ELSEWHERE, &receiver)).token(Token::parse("private").unwrap());
            assert_eq!(
                deliver(settings.proxy(Some(&https_proxy), Some("other.test"))),
                None
            );

            let [tunnel] = proxy.requests().try_into().unwrap();
            assert_eq!(
                (&*tunnel.method, &*tunnel.path),
                ("CONNECT", &*format!("{ELSEWHERE}:{}", receiver.port))
            );
            assert_eq!(
                tunnel.header("proxy-authorization"),
                Some("Basic bWU6cEBzcw==")
            );
            assert!(!format!("{tunnel:?}").contains("private"));

            let [request] = receiver.requests().try_into().unwrap();
            assert_eq!(request.header("authorization"), Some("Bearer private"));
            assert_eq!(request.header("proxy-authorization"), None);
        },
    );
}

#[test]
fn only_no_proxy_and_loopback_go_around_a_proxy() {
    in_child("only_no_proxy_and_loopback_go_around_a_proxy", |store| {
        let authority = Authority::trusted_by(store);
        for (host, no_proxy, direct) in [
            (ELSEWHERE, "", false),
            (ELSEWHERE, "other.test, 0.0.0.0", true),
            ("127.0.0.1", "", true),
        ] {
            let (receiver, proxy) = (authority.receiver(host), Server::answering(407));
            let error = deliver(
                settings(&url(host, &receiver)).proxy(Some(&proxy.url("")), Some(no_proxy)),
            );
            let seen = (
                error.as_deref(),
                receiver.requests().len(),
                proxy.requests().len(),
            );
            assert_eq!(
                seen,
                if direct { (None, 1, 0) } else { (FAILED, 0, 1) },
                "{host} {no_proxy}"
            );
        }
    });
}
