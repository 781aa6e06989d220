//! The secret behind Local Fingerprints.

use std::sync::OnceLock;

use tooltime_core::Key;

/// The random key of this process's Local Fingerprints. It is never stored.
///
/// # Panics
/// If the operating system has no random bytes to give.
pub fn process_key() -> Key {
    static KEY: OnceLock<Key> = OnceLock::new();
    let random = || {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).expect("the system gives random bytes");
        Key::new(secret)
    };
    KEY.get_or_init(random).clone()
}
