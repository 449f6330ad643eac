//! Who may call: the bearer token. `transport/tls.rs` has the rest.

use std::net::SocketAddr;
use std::path::Path;

use subtle::ConstantTimeEq;
use tonic::Status;

use super::config::Access;
use super::start_error::StartError;

/// It has no `Debug`, so that it cannot be logged.
pub(crate) struct Token(Vec<u8>);

impl Token {
    pub fn check(&self, headers: &http::HeaderMap) -> Result<(), Status> {
        let authorization = headers.get("authorization").map(http::HeaderValue::as_bytes);
        match authorization.and_then(|value| value.split_at_checked("bearer ".len())) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case(b"bearer ") => {
                let is_right = bool::from(token.ct_eq(&self.0));
                is_right
                    .then_some(())
                    .ok_or_else(|| Status::unauthenticated("the bearer token is wrong"))
            }
            _ => Err(Status::unauthenticated("this server needs a bearer token")),
        }
    }
}

pub(super) fn read(flag: &str, path: &Path) -> Result<Vec<u8>, StartError> {
    std::fs::read(path)
        .map_err(|error| StartError::caused(format_args!("{flag} {}", path.display()), &error))
}

impl Access {
    /// Refuses to let strangers in by mistake. TLS alone turns nobody away.
    pub fn check_listening_on(&self, address: SocketAddr) -> Result<(), StartError> {
        let is_restricted = self.token_file.is_some() || self.tls_client_ca.is_some();
        if is_restricted || self.allow_anonymous || address.ip().to_canonical().is_loopback() {
            return Ok(());
        }
        Err(StartError(format!(
            "anyone who can reach {address} could use this server: set --token-file or \
             --tls-client-ca, or --allow-anonymous if that is what you want"
        )))
    }

    pub fn token(&self) -> Result<Option<Token>, StartError> {
        let Some(path) = &self.token_file else { return Ok(None) };
        let content = read("--token-file", path)?;
        let token = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&content).trim_ascii();
        if token.is_empty() || !token.iter().all(u8::is_ascii_graphic) {
            let problem = "must hold one token of printable ASCII, with no spaces";
            return Err(StartError(format!("--token-file {}: {problem}", path.display())));
        }
        Ok(Some(Token(token.to_vec())))
    }
}
