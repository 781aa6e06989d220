//! Reading stored words. No stored text is trusted, and none is repeated in an error.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};

/// Text did not have the form that was asked for. The message gives the form, never the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct Invalid(pub(crate) &'static str);

/// A string, and whether it parsed.
pub(crate) struct Term<T>(pub Result<T, Invalid>);

impl<'de, T: FromStr<Err = Invalid>> Deserialize<'de> for Term<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);
        impl<T: FromStr<Err = Invalid>> de::Visitor<'_> for Visitor<T> {
            type Value = Term<T>;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }
            fn visit_str<E>(self, text: &str) -> Result<Term<T>, E> {
                Ok(Term(text.parse()))
            }
        }
        deserializer.deserialize_str(Visitor(PhantomData))
    }
}

pub(crate) fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err = Invalid>>(
    deserializer: D,
) -> Result<T, D::Error> {
    Term::deserialize(deserializer)?
        .0
        .map_err(de::Error::custom)
}

pub(crate) fn known<'de, D: Deserializer<'de>, T: FromStr<Err = Invalid>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    Ok(Option::<Term<T>>::deserialize(deserializer)?.and_then(|term| term.0.ok()))
}

impl<T> Term<T> {
    pub(crate) fn known(self) -> Option<T> {
        self.0.ok()
    }
}
