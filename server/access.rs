//! Who may call: the bearer token, and TLS.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use subtle::ConstantTimeEq;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tonic::Status;

use super::config::Access;
use super::start_error::{StartError, failed};
use crate::proto::tls;

/// It has no `Debug`, so that it cannot be logged.
pub(crate) struct Token(Vec<u8>);

impl Token {
    pub fn check(&self, headers: &http::HeaderMap) -> Result<(), Status> {
        let authorization = headers.get("authorization").map(http::HeaderValue::as_bytes);
        let parts = authorization.and_then(|value| value.split_at_checked("bearer ".len()));
        match parts.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"bearer ")) {
            Some((_, token)) if token.ct_eq(&self.0).into() => Ok(()),
            Some(_) => Err(Status::unauthenticated("the bearer token is wrong")),
            None => Err(Status::unauthenticated("this server needs a bearer token")),
        }
    }
}

fn read(flag: &str, path: &Path) -> Result<Vec<u8>, StartError> {
    std::fs::read(path).map_err(failed(format!("{flag} {}", path.display())))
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

    pub fn tls(&self) -> Result<Option<TlsAcceptor>, StartError> {
        let (Some(cert), Some(key)) = (&self.tls_cert, &self.tls_key) else { return Ok(None) };
        let unusable = |flags| failed::<String>(format!("cannot use {flags}"));
        let chain =
            tls::read_certificates(&read("--tls-cert", cert)?).map_err(unusable("--tls-cert"))?;
        let key = tls::read_key(&read("--tls-key", key)?).map_err(unusable("--tls-key"))?;
        let verifier = match &self.tls_client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(path) => tls::read_authorities(&read("--tls-client-ca", path)?)
                .map(|roots| {
                    WebPkiClientVerifier::builder_with_provider(roots.into(), tls::provider())
                })
                .and_then(|verifier| verifier.build().map_err(|error| error.to_string()))
                .map_err(unusable("--tls-client-ca"))?,
        };
        let mut config = ServerConfig::builder_with_provider(tls::provider())
            .with_safe_default_protocol_versions()
            .and_then(|config| {
                config.with_client_cert_verifier(verifier).with_single_cert(chain, key)
            })
            .map_err(|error| tls::explain_identity(&error))
            .map_err(unusable("--tls-cert with --tls-key"))?;
        config.alpn_protocols.push(tls::ALPN.to_vec());
        Ok(Some(Arc::new(config).into()))
    }
}
