//! From the flags to a client.

use std::path::Path;

use mazeway::client::Client;
use mazeway::server::Embedded;

use super::args::Service;
use super::{Stop, input};

pub const WHAT_TO_CHECK: &str = "Check that mazeway-server is running at that address, and whether it \
    needs --tls-ca, --tls-cert or --token-file. Without --server or MAZEWAY_SERVER, mazeway solves in its own process.";

pub fn connect(service: &Service) -> Result<Client, Stop> {
    let mut builder =
        Client::builder().retry_for(service.retry_for).streams_per_server(service.streams.into());
    let servers: Vec<&str> = service
        .servers
        .iter()
        .map(|server| server.trim())
        .filter(|server| !server.is_empty())
        .collect();
    if servers.is_empty() {
        let embedded = Embedded::from_env().map_err(|error| Stop::Error(error.to_string()))?;
        return Ok(builder.pipe(move || embedded.connect()).build()?);
    }
    for server in servers {
        builder = builder.server(server);
    }
    if let Some(path) = &service.token_file {
        builder = builder.token(read("--token-file", path)?.trim());
    }
    if let Some(path) = &service.tls_ca {
        builder = builder.ca_certificate(read("--tls-ca", path)?);
    }
    if let (Some(cert), Some(key)) = (&service.tls_cert, &service.tls_key) {
        builder = builder.identity(read("--tls-cert", cert)?, read("--tls-key", key)?);
    }
    Ok(builder.build()?)
}

fn read(flag: &str, path: &Path) -> Result<String, Stop> {
    input::read_text(path)
        .map_err(|error| Stop::about(format_args!("{flag} {}", path.display()), error))
}
