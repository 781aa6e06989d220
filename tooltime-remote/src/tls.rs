//! Whose certificates a receiver may show.

use std::path::Path;
use std::sync::Arc;

use ureq::tls::{Certificate, RootCerts, TlsConfig};

pub(crate) fn config(roots: RootCerts) -> TlsConfig {
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but aws-lc is a large C build"
    )]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder()
        .root_certs(roots)
        .unversioned_rustls_crypto_provider(crypto)
        .build()
}

/// The platform's verifier takes no further authorities through ureq, so the system's are listed beside them.
/// As in Node, a file that cannot be read adds none.
pub(crate) fn system_roots_and(file: &Path) -> RootCerts {
    let extra = rustls_native_certs::load_certs_from_paths(Some(file), None).certs;
    if extra.is_empty() {
        return RootCerts::PlatformVerifier;
    }
    let system = rustls_native_certs::load_native_certs().certs;
    system
        .iter()
        .chain(&extra)
        .map(|der| Certificate::from_der(der).to_owned())
        .into()
}
