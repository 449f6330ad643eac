//! Where to listen: an IP address or a host name, and a port.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::net::SocketAddr;

use tokio::net::{TcpListener, lookup_host};

use crate::server::start_error::StartError;

pub(crate) async fn resolve(name: &str) -> Result<BTreeSet<SocketAddr>, StartError> {
    let failed = |error| StartError::caused(format_args!("cannot listen on {name}"), &error);
    Ok(lookup_host(name).await.map_err(failed)?.collect())
}

/// Listens on each of `addresses` that this machine has, since a caller may try any.
pub(crate) async fn bind(
    addresses: BTreeSet<SocketAddr>,
) -> Result<Vec<(TcpListener, SocketAddr)>, StartError> {
    let mut bound: Vec<(TcpListener, SocketAddr)> = Vec::new();
    let mut failure = StartError("there is no address to listen on".to_owned());
    for mut address in addresses {
        address.set_port(bound.first().map_or(address, |(_, first)| *first).port());
        let failed = |error| StartError::caused(format_args!("cannot listen on {address}"), &error);
        match TcpListener::bind(address).await.and_then(|socket| Ok((socket.local_addr()?, socket)))
        {
            Ok((address, socket)) => bound.push((socket, address)),
            Err(error) if error.kind() == ErrorKind::AddrInUse => return Err(failed(error)),
            // Such as `::1` where there is no IPv6.
            Err(error) => failure = failed(error),
        }
    }
    if bound.is_empty() { Err(failure) } else { Ok(bound) }
}
