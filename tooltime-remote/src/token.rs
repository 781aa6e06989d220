//! The bearer token, which goes into one request header and nowhere else.

use std::fmt;

/// A receiver's bearer token. It cannot be read back or printed.
#[derive(Clone, PartialEq, Eq)]
pub struct Token(String);

/// A token has an unsupported character. The message does not say which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the token must be made of letters, digits and -._~+/, with = only at its end")]
pub struct TokenError;

impl Token {
    /// Trims the text, and accepts it if it matches `[A-Za-z0-9._~+/-]+=*`. Blank text is no token.
    pub fn parse(text: &str) -> Result<Option<Self>, TokenError> {
        let text = text.trim();
        if text.is_empty() {
            return Ok(None);
        }
        let unpadded = text.trim_end_matches('=');
        let supported = |c: char| c.is_ascii_alphanumeric() || "-._~+/".contains(c);
        if unpadded.is_empty() || !unpadded.chars().all(supported) {
            return Err(TokenError);
        }
        Ok(Some(Self(text.into())))
    }

    pub(crate) fn authorization(&self) -> String {
        format!("Bearer {}", self.0)
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}
