//! Where to listen: an IP address or a host name, and a port.

use std::fmt;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::str::FromStr;

use tokio::net::{TcpListener, lookup_host};

use super::start_error::StartError;

#[derive(Debug, Clone)]
pub(crate) struct ListenAddress(String);

impl FromStr for ListenAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_named = text.split_once(':').is_some_and(|(host, port)| {
            let is_legal = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
            // The resolver would read a mistyped IP address, such as `0` or `127.1`, as another.
            let has_letter = host.bytes().any(|byte| byte.is_ascii_alphabetic());
            host.bytes().all(is_legal) && has_letter && port.parse::<u16>().is_ok()
        });
        (is_named || text.parse::<SocketAddr>().is_ok())
            .then(|| Self(text.to_owned()))
            .ok_or("expected a host and a port, such as localhost:50051 or 0.0.0.0:50051")
    }
}

impl fmt::Display for ListenAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl ListenAddress {
    pub async fn resolve(&self) -> Result<Vec<SocketAddr>, StartError> {
        Ok(lookup_host(&self.0).await.map_err(|error| self.failed(&error))?.collect())
    }

    /// Listens on each of `addresses` that this machine has, since a caller may try any.
    pub async fn bind(
        &self,
        addresses: &[SocketAddr],
    ) -> Result<Vec<(TcpListener, SocketAddr)>, StartError> {
        let mut bound: Vec<(TcpListener, SocketAddr)> = Vec::new();
        let mut last_error = io::Error::other("it has no address");
        for mut address in addresses.iter().copied() {
            if let Some((_, first)) = bound.first() {
                address.set_port(first.port());
            }
            if bound.iter().any(|(_, earlier)| *earlier == address) {
                continue;
            }
            match listen(address).await {
                Ok(listener) => bound.push(listener),
                Err(error) if error.kind() == ErrorKind::AddrInUse => {
                    return Err(self.failed(&error));
                }
                // Such as `::1` where there is no IPv6.
                Err(error) => last_error = error,
            }
        }
        if bound.is_empty() { Err(self.failed(&last_error)) } else { Ok(bound) }
    }

    fn failed(&self, error: &io::Error) -> StartError {
        StartError::caused(format_args!("cannot listen on {self}"), error)
    }
}

async fn listen(address: SocketAddr) -> io::Result<(TcpListener, SocketAddr)> {
    let listener = TcpListener::bind(address).await?;
    let bound = listener.local_addr()?;
    Ok((listener, bound))
}
