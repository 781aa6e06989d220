//! The fixed words of a Task Trace.

macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident { $($(#[$term_doc:meta])* $term:ident = $text:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        pub enum $name {
            $($(#[$term_doc])* #[serde(rename = $text)] $term,)+
        }

        impl $name {
            /// Every term, in a fixed order.
            pub const ALL: &[Self] = &[$(Self::$term),+];

            /// The term as it is stored and shown.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$term => $text,)+
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Invalid;
            fn from_str(text: &str) -> Result<Self, $crate::Invalid> {
                match text {
                    $($text => Ok(Self::$term),)+
                    _ => Err($crate::Invalid(concat!("one of:" $(, " ", $text)+))),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

mod finding;
mod task;
mod time;

pub use self::finding::*;
pub use self::task::*;
pub use self::time::*;
