//! The secret that commits a reservation, and the hash that stands for it everywhere else.

use std::fmt;
use std::str::FromStr;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest as _, Sha256};
use zeroize::Zeroizing;

use super::{Refusal, Result, random};

const TOKEN_BYTES: usize = 32;

/// Proof of a reservation: 256 random bits, which work once, and only for the subject that they were issued to.
///
/// It has no `Display`, and its `Debug` hides it, so it stays out of logs. Only its SHA-256 reaches
/// the database. Under the `serde` feature it serialises as [`expose`](Self::expose) gives it.
///
/// ```
/// # use name_registry::{Refusal, Token};
/// let sent_to_client = Token::generate()?.expose();
/// let token: Token = sent_to_client.parse()?;
/// assert_eq!(format!("{token:?}"), "Token(..)");
///
/// assert_eq!("nonsense".parse::<Token>().unwrap_err(), Refusal::InvalidToken);
/// # Ok::<(), name_registry::Error>(())
/// ```
#[derive(Clone)]
pub struct Token(Zeroizing<[u8; TOKEN_BYTES]>);

impl Token {
    /// A new token. Only a fake [`NameRegistry`](crate::NameRegistry) needs to call this.
    ///
    /// # Errors
    ///
    /// [`Error::Random`](crate::Error::Random) when the operating system gives no random bytes.
    pub fn generate() -> Result<Self> {
        let mut token = Self(Zeroizing::default());
        random::fill(token.0.as_mut_slice())?;
        Ok(token)
    }

    /// The 43 base64url characters to send to the client. `parse` reads them back.
    pub fn expose(&self) -> String {
        URL_SAFE_NO_PAD.encode(self.0.as_slice())
    }

    pub(crate) fn hash(&self) -> TokenHash {
        TokenHash(Sha256::digest(self.0.as_slice()).into())
    }
}

impl FromStr for Token {
    /// The refusal that any other wrong token gets.
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let mut token = Self(Zeroizing::default());
        match URL_SAFE_NO_PAD.decode_slice(text.trim_ascii(), token.0.as_mut_slice()) {
            Ok(TOKEN_BYTES) => Ok(token),
            _ => Err(Refusal::InvalidToken),
        }
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Token {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&Zeroizing::new(self.expose()))
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Token {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Zeroizing::new(String::deserialize(deserializer)?).parse().map_err(serde::de::Error::custom)
    }
}

/// The only form of a token that can be bound to a query.
#[derive(Clone, Copy)]
pub(crate) struct TokenHash(pub(crate) [u8; 32]);
