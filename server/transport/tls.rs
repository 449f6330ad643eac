//! The server's TLS, from its PEM files.

use std::io;
use std::sync::Arc;

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::server::{ParsedCertificate, WebPkiClientVerifier};
use tokio_rustls::rustls::{CertificateError, Error, RootCertStore, ServerConfig};

use crate::proto::tls;
use crate::server::access::read;
use crate::server::config::Access;
use crate::server::start_error::StartError;

pub(crate) struct Tls {
    pub acceptor: TlsAcceptor,
    /// Why a client will refuse the certificate, whatever it trusts. Not all clients mind.
    pub flaw: Option<&'static str>,
}

impl Tls {
    pub fn load(access: &Access) -> Result<Option<Self>, StartError> {
        let (Some(cert), Some(key)) = (&access.tls_cert, &access.tls_key) else { return Ok(None) };
        let unusable = |flags| move |cause| StartError(format!("cannot use {flags}: {cause}"));
        let chain =
            tls::read_certificates(&read("--tls-cert", cert)?).map_err(unusable("--tls-cert"))?;
        let key = tls::read_key(&read("--tls-key", key)?).map_err(unusable("--tls-key"))?;
        let verifier = match &access.tls_client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(path) => tls::read_authorities(&read("--tls-client-ca", path)?)
                .and_then(|authorities| {
                    WebPkiClientVerifier::builder_with_provider(authorities.into(), tls::provider())
                        .build()
                        .map_err(|error| error.to_string())
                })
                .map_err(unusable("--tls-client-ca"))?,
        };
        let flaw = find_flaw(&chain[0]);
        let mut config = ServerConfig::builder_with_provider(tls::provider())
            .with_safe_default_protocol_versions()
            .and_then(|config| {
                config.with_client_cert_verifier(verifier).with_single_cert(chain, key)
            })
            .map_err(|error| {
                unusable("--tls-cert with --tls-key")(tls::explain_identity(&error))
            })?;
        config.alpn_protocols.push(tls::ALPN.to_vec());
        Ok(Some(Self { acceptor: Arc::new(config).into(), flaw }))
    }

    /// Why a handshake ended with `error`.
    pub fn explain(&self, error: &io::Error) -> String {
        let hung_up = || "the client left in the TLS handshake, and may distrust the certificate";
        let cause = tls::explain(error, "server", "client").unwrap_or_else(|| hung_up().to_owned());
        match self.flaw {
            Some(flaw) => format!("{cause}; the server's certificate {flaw}"),
            None => cause,
        }
    }
}

/// Checks `certificate` as a client would, but for its signer and for which host it names.
fn find_flaw(certificate: &CertificateDer) -> Option<&'static str> {
    let parsed = ParsedCertificate::try_from(certificate).ok()?;
    let (nobody, algorithms) =
        (RootCertStore::empty(), tls::provider().signature_verification_algorithms.all);
    let checks = [
        verify_server_cert_signed_by_trust_anchor(
            &parsed,
            &nobody,
            &[],
            UnixTime::now(),
            algorithms,
        ),
        verify_server_name(&parsed, &ServerName::try_from("host.invalid").ok()?),
    ];
    checks.iter().find_map(|check| match check {
        Err(Error::InvalidCertificate(flaw)) => match flaw {
            CertificateError::UnknownIssuer => None,
            CertificateError::NotValidForNameContext { presented, .. } if !presented.is_empty() => {
                None
            }
            _ => Some(tls::describe_flaw(flaw)),
        },
        _ => None,
    })
}
